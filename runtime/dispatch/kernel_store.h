#ifndef HONE_RUNTIME_DISPATCH_KERNEL_STORE_H_
#define HONE_RUNTIME_DISPATCH_KERNEL_STORE_H_

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/cache/binary_cache.h"
#include "hone/problem/plan.h"
#include "hone/runtime/lookup/miss_log.h"
#include "hone/tuner/executable.h"

namespace hone {

// Whether a device's error says nothing about the kernel that met it.
inline bool IsTransient(const absl::Status& error) {
  return absl::IsResourceExhausted(error) || absl::IsUnavailable(error) || absl::IsAborted(error);
}

// One problem's kernels, each made once: from its cached binary, or else from its source. None is
// freed unasked, since a recorded command buffer may refer to it. Thread-safe.
class KernelStore {
 public:
  KernelStore(Device& device, BinaryCache binaries, size_t limit, MissLog& log)
      : device_(device), binaries_(std::move(binaries)), limit_(limit), log_(log) {}

  absl::StatusOr<Executable> Get(Plan plan);
  void Clear();

 private:
  using Entry = absl::StatusOr<std::shared_ptr<const Kernel>>;

  Entry Get(const KernelSource& source);
  Entry Make(const KernelSource& source, const std::string& fingerprint);

  Device& device_;
  const BinaryCache binaries_;
  const size_t limit_;
  MissLog& log_;
  std::once_flag warned_;
  std::mutex mutex_;
  std::map<SourceKey, Entry> kernels_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_DISPATCH_KERNEL_STORE_H_
