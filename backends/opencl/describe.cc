#include "hone/backends/opencl/describe.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "hone/backends/device_info.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/handles.h"
#include "hone/keys/api.h"
#include "hone/util/status_macros.h"

namespace hone::opencl {
namespace {

template <typename T>
T Property(cl_device_id device, cl_device_info name) {
  return Query<T>(clGetDeviceInfo, device, name);
}

std::string TextProperty(cl_device_id device, cl_device_info name) {
  return std::string(absl::StripAsciiWhitespace(QueryText(clGetDeviceInfo, device, name)));
}

bool HasExtension(cl_device_id device, std::string_view name) {
  return absl::StrContains(TextProperty(device, CL_DEVICE_EXTENSIONS), name);
}

DeviceKind KindOf(cl_device_id device) {
  const auto type = Property<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceKind::kCpu;
  if ((type & CL_DEVICE_TYPE_GPU) == 0) return DeviceKind::kOther;
  return Property<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE
             ? DeviceKind::kIntegratedGpu
             : DeviceKind::kDiscreteGpu;
}

// rusticl in Mesa 22 has a copy of SPIRV-Tools whose symbols ours would replace, and its first
// compile would then crash. So it is loaded, before the ICD loader does, to prefer its own. That is
// safe only while malloc is the C library's.
void IsolateRusticl() {
  if (std::getenv("RUSTICL_ENABLE") == nullptr ||
      dlsym(RTLD_DEFAULT, "spvContextCreate") == nullptr) {
    return;
  }
  void* c_library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  if (dlsym(RTLD_DEFAULT, "malloc") != dlsym(c_library, "malloc")) return;
  dlopen("libRusticlOpenCL.so.1", RTLD_LAZY | RTLD_DEEPBIND);
}

cl_uint SubgroupSize(cl_device_id device) {
  if (IsNvidiaDriver(device)) return Property<cl_uint>(device, CL_DEVICE_WARP_SIZE_NV);
  if (HasExtension(device, "cl_amd_device_attribute_query")) {
    return Property<cl_uint>(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
  }
  return 1;
}

AdapterKey AdapterOf(cl_device_id device) {
  AdapterKey adapter = {.api = Api::kOpenCl,
                        .vendor = TextProperty(device, CL_DEVICE_VENDOR),
                        .name = TextProperty(device, CL_DEVICE_NAME),
                        .driver = TextProperty(device, CL_DRIVER_VERSION),
                        .compute_units = Property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)};
  // ROCm's name for a device is that of its instruction set, such as gfx1100.
  if (HasExtension(device, "cl_amd_device_attribute_query")) {
    adapter.model = TextProperty(device, CL_DEVICE_BOARD_NAME_AMD);
  }
  if (KindOf(device) == DeviceKind::kDiscreteGpu) {
    adapter.memory_gib =
        AdapterKey::NearestGib(Property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE));
  }
  return adapter;
}

template <typename T>
std::string HexProperty(cl_device_id device, cl_device_info name) {
  const auto bytes = Property<std::array<char, sizeof(T)>>(device, name);
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

// Both where there are both: partitions of a card share its address, and some drivers give every
// card the same UUID.
std::string HardwareIdOf(cl_device_id device) {
  std::string id;
  if (HasExtension(device, "cl_khr_device_uuid")) {
    id = HexProperty<std::array<cl_uchar, CL_UUID_SIZE_KHR>>(device, CL_DEVICE_UUID_KHR);
  }
  if (HasExtension(device, "cl_khr_pci_bus_info")) {
    id += HexProperty<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
  }
  return id;
}

DeviceLimits LimitsOf(cl_device_id device) {
  constexpr uint64_t kAnyCount = std::numeric_limits<uint32_t>::max();
  // There are at least three axes, and the driver refuses room for fewer than it has.
  const auto axes = Property<std::array<size_t, 16>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const uint64_t subgroup_size = std::max<cl_uint>(SubgroupSize(device), 1);
  return {.max_group_size = Property<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
          .max_local = {axes[0], axes[1], axes[2]},
          .max_groups = {kAnyCount, kAnyCount, kAnyCount},
          .local_memory_bytes = Property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
          .max_buffer_bytes = Property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
          .subgroup_size = subgroup_size,
          .min_subgroup_size = subgroup_size,
          .max_subgroup_size = subgroup_size,
          .compute_units = Property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)};
}

}  // namespace

absl::StatusOr<std::vector<cl_device_id>> AllDevices() {
  IsolateRusticl();
  std::vector<cl_device_id> all;
  cl_uint count = 0;
  const cl_int code = clGetPlatformIDs(0, nullptr, &count);
  if (code == CL_PLATFORM_NOT_FOUND_KHR || (code == CL_SUCCESS && count == 0)) return all;
  HONE_RETURN_IF_ERROR(ToStatus(code, "listing OpenCL's platforms"));
  std::vector<cl_platform_id> platforms(count);
  HONE_RETURN_IF_ERROR(
      ToStatus(clGetPlatformIDs(count, platforms.data(), nullptr), "listing OpenCL's platforms"));
  for (cl_platform_id platform : platforms) {
    // A driver that is installed without its hardware fails here.
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl_device_id> devices(count);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
    for (cl_device_id device : devices) {
      if (Property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_TRUE) all.push_back(device);
    }
  }
  return all;
}

DeviceInfo DescribeDevice(cl_device_id device, int index) {
  const auto tick = Property<size_t>(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION);
  return {.adapter = AdapterOf(device),
          .index = index,
          .kind = KindOf(device),
          .limits = LimitsOf(device),
          .memory_bytes = Property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
          .cache_bytes = Property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
          .timer_tick_ns = static_cast<double>(std::max<size_t>(tick, 1)),
          .hardware_id = HardwareIdOf(device)};
}

bool IsNvidiaDriver(cl_device_id device) { return HasExtension(device, "cl_nv_compiler_options"); }

}  // namespace hone::opencl
