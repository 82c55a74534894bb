#include "hone/backends/vulkan/physical_device.h"

#include <sched.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/device_info.h"
#include "hone/keys/api.h"

namespace hone::vulkan {
namespace {

std::vector<std::string> ExtensionsOf(VkPhysicalDevice device) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  vkEnumerateDeviceExtensionProperties(device, nullptr, &count, extensions.data());
  std::vector<std::string> names;
  names.reserve(extensions.size());
  for (const VkExtensionProperties& extension : extensions) {
    names.emplace_back(extension.extensionName);
  }
  return names;
}

std::vector<VkQueueFamilyProperties> QueueFamiliesOf(VkPhysicalDevice device) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  return families;
}

// Timing needs timestamps. A family that also draws is the desktop's own, which a slow kernel would
// freeze, and whose watchdog is often the strictest.
std::optional<uint32_t> ComputeFamily(const std::vector<VkQueueFamilyProperties>& families) {
  const auto merit = [](const VkQueueFamilyProperties& family) {
    return std::tuple((family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0,
                      family.timestampValidBits != 0,
                      (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0);
  };
  const auto best = std::ranges::max_element(families, {}, merit);
  if (best == families.end() || !std::get<0>(merit(*best))) return std::nullopt;
  return best - families.begin();
}

DeviceKind KindOf(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
      return DeviceKind::kDiscreteGpu;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
      return DeviceKind::kIntegratedGpu;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
      return DeviceKind::kCpu;
    default:
      return DeviceKind::kOther;
  }
}

std::string VendorName(uint32_t id) {
  switch (id) {
    case 0x1002:
      return "AMD";
    case 0x10de:
      return "NVIDIA";
    case 0x8086:
      return "Intel";
    case VK_VENDOR_ID_MESA:
      return "Mesa";
    default:
      return absl::StrCat("0x", absl::Hex(id));
  }
}

// Mesa's CPU driver does not report its threads. It takes LP_NUM_THREADS, and else one for each
// core that the process may use.
uint64_t LlvmpipeThreads() {
  const char* asked = std::getenv("LP_NUM_THREADS");
  if (uint64_t threads = 0; asked != nullptr && absl::SimpleAtoi(asked, &threads)) {
    return std::max<uint64_t>(threads, 1);
  }
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 0;
}

void ReadProperties(PhysicalDevice& device) {
  VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties v11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan13Properties v13{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCoreProperties2AMD amd{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
  Chain(all, v11);
  Chain(all, v12);
  if (device.api_version >= VK_API_VERSION_1_3) Chain(all, v13);
  if (device.HasExtension(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) Chain(all, nvidia);
  if (device.HasExtension(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME)) Chain(all, amd);
  vkGetPhysicalDeviceProperties2(device.handle, &all);

  v11.pNext = v12.pNext = nullptr;
  device.properties_1_1 = v11;
  device.properties_1_2 = v12;
  const VkPhysicalDeviceProperties& basic = all.properties;
  const VkPhysicalDeviceLimits& limits = device.limits = basic.limits;
  const bool sizes_subgroups = (v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  device.max_subgroups = sizes_subgroups ? v13.maxComputeWorkgroupSubgroups : 0;
  device.max_allocation_bytes = v11.maxMemoryAllocationSize;
  if (v13.maxBufferSize != 0) {
    device.max_allocation_bytes = std::min(device.max_allocation_bytes, v13.maxBufferSize);
  }
  const std::string version =
      v12.driverInfo[0] != '\0' ? v12.driverInfo : absl::StrCat(basic.driverVersion);
  device.info = {
      .adapter = {.api = Api::kVulkan,
                  .vendor = VendorName(basic.vendorID),
                  .name = basic.deviceName,
                  .driver = absl::StrCat(v12.driverName, " ", version)},
      .kind = KindOf(basic.deviceType),
      .limits = {.max_group_size = limits.maxComputeWorkGroupInvocations,
                 .local_memory_bytes = limits.maxComputeSharedMemorySize,
                 .max_buffer_bytes =
                     std::min<uint64_t>(limits.maxStorageBufferRange, device.max_allocation_bytes),
                 .subgroup_size = v11.subgroupSize,
                 .min_subgroup_size = sizes_subgroups ? v13.minSubgroupSize : v11.subgroupSize,
                 .max_subgroup_size = sizes_subgroups ? v13.maxSubgroupSize : v11.subgroupSize,
                 .compute_units = std::max(nvidia.shaderSMCount, amd.activeComputeUnitCount)},
      .timer_tick_ns = limits.timestampPeriod,
      .hardware_id = absl::BytesToHexString(
          std::string(std::begin(v11.deviceUUID), std::end(v11.deviceUUID)))};
  device.info.adapter.compute_units = v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE
                                          ? LlvmpipeThreads()
                                          : device.info.limits.compute_units;
  std::ranges::copy(limits.maxComputeWorkGroupSize, device.info.limits.max_local.begin());
  std::ranges::copy(limits.maxComputeWorkGroupCount, device.info.limits.max_groups.begin());
}

void ReadMemory(PhysicalDevice& device) {
  VkPhysicalDeviceMemoryProperties2 all{.sType =
                                            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  const bool has_budget = device.HasExtension(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  if (has_budget) Chain(all, budget);
  vkGetPhysicalDeviceMemoryProperties2(device.handle, &all);
  device.memory = all.memoryProperties;
  for (uint32_t i = 0; i < device.memory.memoryHeapCount; ++i) {
    const VkMemoryHeap& heap = device.memory.memoryHeaps[i];
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) == 0) continue;
    if (uint64_t& size = device.info.adapter.memory_gib;
        device.info.kind == DeviceKind::kDiscreteGpu) {
      size = std::max(size, AdapterKey::NearestGib(heap.size));
    }
    const uint64_t allowed = has_budget ? budget.heapBudget[i] : heap.size;
    const uint64_t free = allowed - std::min(allowed, budget.heapUsage[i]);
    device.info.memory_bytes = std::max(device.info.memory_bytes, free);
  }
}

}  // namespace

absl::StatusOr<PhysicalDevice> PhysicalDevice::Query(VkPhysicalDevice handle,
                                                     uint32_t instance_version) {
  VkPhysicalDeviceProperties basic;
  vkGetPhysicalDeviceProperties(handle, &basic);
  PhysicalDevice device{
      .handle = handle,
      .api_version = std::min({basic.apiVersion, instance_version, kNewestApiVersion}),
      .core_version = std::min(basic.apiVersion, instance_version),
      .extensions = ExtensionsOf(handle),
      .queue_families = QueueFamiliesOf(handle)};
  const std::optional<uint32_t> family = ComputeFamily(device.queue_families);
  if (basic.apiVersion < VK_API_VERSION_1_2) {
    return absl::InvalidArgumentError(absl::StrCat(
        basic.deviceName, ": its driver has Vulkan 1.", VK_API_VERSION_MINOR(basic.apiVersion),
        ", and hone needs 1.2; update the driver, or use OpenCL"));
  }
  if (!family.has_value()) {
    return absl::InvalidArgumentError(
        absl::StrCat(basic.deviceName, ": none of its Vulkan queues can compute"));
  }
  device.compute_family = *family;
  ReadProperties(device);
  ReadMemory(device);
  return device;
}

bool PhysicalDevice::HasExtension(std::string_view name) const {
  return std::ranges::find(extensions, name) != extensions.end();
}

}  // namespace hone::vulkan
