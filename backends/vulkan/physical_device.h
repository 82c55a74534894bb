#ifndef HONE_BACKENDS_VULKAN_PHYSICAL_DEVICE_H_
#define HONE_BACKENDS_VULKAN_PHYSICAL_DEVICE_H_

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device_info.h"

namespace hone::vulkan {

// The newest version whose features hone uses.
inline constexpr uint32_t kNewestApiVersion = VK_API_VERSION_1_3;

// Puts `link` into the pNext chain of `head`.
void Chain(auto& head, auto& link) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): only the head's pointer is const.
  link.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
  head.pNext = &link;
}

// What a VkPhysicalDevice says about itself.
struct PhysicalDevice {
  // If hone cannot use the device, the error names it and says why.
  static absl::StatusOr<PhysicalDevice> Query(VkPhysicalDevice handle, uint32_t instance_version);

  bool HasExtension(std::string_view name) const;

  VkPhysicalDevice handle = VK_NULL_HANDLE;
  uint32_t api_version = 0;   // The lowest of the device's, the instance's and hone's.
  uint32_t core_version = 0;  // The lower of the first two.
  DeviceInfo info;
  std::vector<std::string> extensions;
  VkPhysicalDeviceLimits limits{};
  VkPhysicalDeviceVulkan11Properties properties_1_1{};  // Their pNext is null.
  VkPhysicalDeviceVulkan12Properties properties_1_2{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::vector<VkQueueFamilyProperties> queue_families;
  uint32_t compute_family = 0;
  uint64_t max_allocation_bytes = 0;
  uint32_t max_subgroups = 0;  // In a workgroup of a required subgroup size; 0 if there is none.
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_PHYSICAL_DEVICE_H_
