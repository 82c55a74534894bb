#ifndef HONE_TUNER_WORKERS_POOL_SIZE_H_
#define HONE_TUNER_WORKERS_POOL_SIZE_H_

#include <cstdint>
#include <optional>

#include "hone/backends/device_info.h"

namespace hone {

struct PoolSize {
  int processes = 1;
  int threads = 1;  // In each.

  friend bool operator==(const PoolSize&, const PoolSize&) = default;
};

struct PoolDemand {
  std::optional<int> compilers;  // By default, UsefulCompilers().
  uint64_t testbed_bytes = 0;    // The device memory that each process needs for its buffers.
  int64_t trials = 0;            // About how many are to come, at most.
};

// One for each core that this process may run on, up to a limit.
int UsefulCompilers();

// Whether compiling slows the device's kernels: a CPU runs both, and an integrated GPU shares
// memory bandwidth and power with it.
bool CompilingDisturbs(const DeviceInfo& device);

inline bool HasOfflineCompiler(const DeviceInfo& device) { return !device.compiler_path.empty(); }

// A worker's further threads, each of which may take the place of one whose compile is slow.
inline int SpareThreads(const DeviceInfo& device, const PoolSize& size) {
  return HasOfflineCompiler(device) ? size.threads : 0;
}

PoolSize ChoosePoolSize(const DeviceInfo& device, const PoolDemand& demand);

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_POOL_SIZE_H_
