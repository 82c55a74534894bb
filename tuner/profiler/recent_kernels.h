#ifndef HONE_TUNER_PROFILER_RECENT_KERNELS_H_
#define HONE_TUNER_PROFILER_RECENT_KERNELS_H_

#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/tuner/executable.h"

namespace hone {

// The kernels of the finalists and the reference, which an audit runs on one workload after
// another. Thread-safe.
class RecentKernels {
 public:
  explicit RecentKernels(Device& device) : device_(device) {}

  // The source's code must stay where it is for as long as this lives.
  absl::StatusOr<std::shared_ptr<const Kernel>> Compile(const KernelSource& source, bool staggered);

 private:
  Device& device_;
  std::mutex mutex_;
  std::deque<std::pair<SourceKey, std::shared_ptr<const Kernel>>> kernels_;  // The oldest first.
};

}  // namespace hone

#endif  // HONE_TUNER_PROFILER_RECENT_KERNELS_H_
