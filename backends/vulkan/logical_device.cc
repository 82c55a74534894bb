#include "hone/backends/vulkan/logical_device.h"

#include <vulkan/vulkan_core.h>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/result.h"
#include "hone/backends/vulkan/vulkan_backend.h"

namespace hone::vulkan {

absl::StatusOr<VulkanHandles> CreateLogicalDevice(const PhysicalDevice& physical,
                                                  const VkDeviceCreateInfo& features) {
  VulkanHandles handles{.physical_device = physical.handle,
                        .queue_family = physical.compute_family,
                        .api_version = physical.api_version};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = handles.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  VkDeviceCreateInfo info = features;
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  const VkResult result = vkCreateDevice(physical.handle, &info, nullptr, &handles.device);
  if (result != VK_SUCCESS) {
    return absl::UnavailableError(ToStatus(result, "opening the device").message());
  }
  vkGetDeviceQueue(handles.device, handles.queue_family, 0, &handles.queue);
  return handles;
}

}  // namespace hone::vulkan
