#include "hone/backends/cuda/describe.h"

#include <array>
#include <future>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/cuda/driver.h"
#include "hone/backends/cuda/nvrtc_library.h"
#include "hone/util/status_macros.h"

namespace hone::cuda {
namespace {

DeviceInfo Describe(const Driver& driver, const Nvrtc& nvrtc, int index) {
  CUdevice device = 0;
  driver.cuDeviceGet(&device, index);
  const auto get = [&](CUdevice_attribute attribute) -> uint64_t {
    int value = 0;
    driver.cuDeviceGetAttribute(&value, attribute, device);
    return value;
  };
  std::array<char, 256> name = {};
  driver.cuDeviceGetName(name.data(), name.size() - 1, device);
  size_t memory = 0;
  driver.cuDeviceTotalMem(&memory, device);
  CUuuid uuid = {};
  driver.cuDeviceGetUuid(&uuid, device);
  const bool is_integrated = get(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
  const uint64_t warp = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  const uint64_t processors = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  const uint64_t major = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  return {
      .adapter = {.api = Api::kCuda,
                  .vendor = "NVIDIA",
                  .name = name.data(),
                  .driver =
                      absl::StrCat(driver.release, " with NVRTC ", nvrtc.major, ".", nvrtc.minor),
                  .compute_units = processors,
                  .memory_gib = is_integrated ? 0 : AdapterKey::NearestGib(memory)},
      .index = index,
      .kind = is_integrated ? DeviceKind::kIntegratedGpu : DeviceKind::kDiscreteGpu,
      .limits = {.max_group_size = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                 .max_local = {get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                               get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                               get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
                 .max_groups = {get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
                 .local_memory_bytes = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
                 .max_buffer_bytes = memory,
                 .subgroup_size = warp,
                 .min_subgroup_size = warp,
                 .max_subgroup_size = warp,
                 .compute_units = processors,
                 .dynamic_local_memory_bytes =
                     get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)},
      .memory_bytes = memory,
      .cache_bytes = get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .timer_tick_ns = 500,  // What the driver's manual promises of events.
      .hardware_id = absl::BytesToHexString({uuid.bytes, sizeof(uuid.bytes)}),
      // From Hopper on, the "a" admits the instructions that only this generation has.
      .architecture = absl::StrCat("sm_", major, get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                                   major >= 9 ? "a" : ""),
      .compiler_path = nvrtc.path};
}

}  // namespace

absl::StatusOr<std::vector<DeviceInfo>> DescribeDevices() {
  std::vector<DeviceInfo> devices;
  const absl::StatusOr<const Driver*> loaded = Driver::Load();
  if (absl::IsNotFound(loaded.status())) return devices;
  HONE_ASSIGN_OR_RETURN(const Driver* driver, loaded);
  // Both take a while.
  auto finding = std::async(std::launch::async, Nvrtc::Find, driver->cuda_version / 1000);
  const CUresult started = driver->cuInit(0);
  if (started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY) return devices;
  if (started != CUDA_SUCCESS) {
    return absl::UnavailableError(driver->Error(started, "starting NVIDIA's driver").message());
  }
  HONE_ASSIGN_OR_RETURN(const Nvrtc* nvrtc, finding.get());
  int count = 0;
  driver->cuDeviceGetCount(&count);
  for (int index = 0; index < count; ++index) devices.push_back(Describe(*driver, *nvrtc, index));
  return devices;
}

}  // namespace hone::cuda
