#ifndef HONE_BACKENDS_DEVICE_INFO_H_
#define HONE_BACKENDS_DEVICE_INFO_H_

#include <array>
#include <cstdint>
#include <string>

#include "hone/keys/adapter_key.h"

namespace hone {

// In order of preference.
enum class DeviceKind : uint8_t { kDiscreteGpu, kIntegratedGpu, kOther, kCpu };

struct DeviceLimits {
  uint64_t max_group_size = 0;  // Threads in one workgroup.
  std::array<uint64_t, 3> max_local{};
  std::array<uint64_t, 3> max_groups{};
  uint64_t local_memory_bytes = 0;
  uint64_t max_buffer_bytes = 0;
  // The usual subgroup size, and the range that a kernel may require. All 1 where unknown.
  uint64_t subgroup_size = 1;
  uint64_t min_subgroup_size = 1;
  uint64_t max_subgroup_size = 1;
  uint64_t compute_units = 0;  // 0 where the API does not say.
  // CUDA gives a workgroup more local memory if a launch asks for it. 0 elsewhere.
  uint64_t dynamic_local_memory_bytes = 0;
};

// What is known about a device without opening it.
struct DeviceInfo {
  AdapterKey adapter;
  int index = 0;  // Among the devices of its API, on this machine, today.
  DeviceKind kind = DeviceKind::kOther;
  DeviceLimits limits;
  uint64_t memory_bytes = 0;  // What is free where the API says, and otherwise the total.
  uint64_t cache_bytes = 0;   // As the driver reports it; 0 where it does not.
  double timer_tick_ns = 1;
  // Tells equal cards of one machine apart: a UUID or a PCI address. Empty where the driver gives
  // neither. It may change with a reboot, so nothing that is stored holds it.
  std::string hardware_id;
  // For an OfflineCompiler: the instruction set, such as "sm_90a", and the compiler's library.
  std::string architecture;
  std::string compiler_path;
};

}  // namespace hone

#endif  // HONE_BACKENDS_DEVICE_INFO_H_
