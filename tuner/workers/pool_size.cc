#include "hone/tuner/workers/pool_size.h"

#include <sched.h>

#include <algorithm>

namespace hone {
namespace {

// What a context takes on a GPU before it has any buffer: 520 MiB on an H100.
constexpr uint64_t kContextBytes = uint64_t{600} << 20;
// Opening one more context on a GPU delays the others by about this many compiles.
constexpr int64_t kTrialsWorthAProcess = 8;
// More would wait for the device, and leave the strategy guessing for longer.
constexpr int kMostCompilers = 32;

}  // namespace

int UsefulCompilers() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) != 0) return kMostCompilers;
  return std::min(kMostCompilers, CPU_COUNT(&cores));
}

bool CompilingDisturbs(const DeviceInfo& device) {
  return device.kind == DeviceKind::kCpu || device.kind == DeviceKind::kIntegratedGpu;
}

PoolSize ChoosePoolSize(const DeviceInfo& device, const PoolDemand& demand) {
  const bool cpu = device.kind == DeviceKind::kCpu;
  const int compilers = demand.compilers.value_or(UsefulCompilers());
  // Only a process can be made to pause while a candidate is timed.
  if (!CompilingDisturbs(device) && TraitsOf(device.adapter.api).compiles_in_parallel)
    return {1, compilers};

  const uint64_t each = demand.testbed_bytes + (cpu ? 1 : kContextBytes);
  // A quarter is left to other programs, and to scratch buffers.
  const auto fit = static_cast<int64_t>(device.memory_bytes / 4 * 3 / each);
  const int64_t useful = cpu ? demand.trials : demand.trials / kTrialsWorthAProcess;
  return {static_cast<int>(std::max<int64_t>(1, std::min({int64_t{compilers}, fit, useful}))), 1};
}

}  // namespace hone
