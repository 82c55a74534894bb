#ifndef HONE_TUNER_EXECUTABLE_H_
#define HONE_TUNER_EXECUTABLE_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem.h"

// Where a problem meets a device.

namespace hone {

DeviceFacts FactsOf(const DeviceInfo& device);

KernelSource SourceOf(const PlannedLaunch& launch);

// A plan with its kernels.
struct Executable {
  Plan plan;
  std::vector<std::shared_ptr<const Kernel>> kernels;  // One for each launch.

  // Equal for two executables only if they do the same.
  std::string Fingerprint() const;

  // `buffer` gives the memory of the argument at a position in Problem::arguments.
  std::vector<LaunchCommand> Bind(const Problem& problem,
                                  const std::function<BufferView(size_t)>& buffer) const;
};

absl::StatusOr<Executable> Compile(Device& device, Plan plan);

}  // namespace hone

#endif  // HONE_TUNER_EXECUTABLE_H_
