#ifndef HONE_BACKENDS_VULKAN_LOGICAL_DEVICE_H_
#define HONE_BACKENDS_VULKAN_LOGICAL_DEVICE_H_

#include "absl/status/statusor.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/vulkan_backend.h"

namespace hone::vulkan {

// A new VkDevice with one compute queue, and the features and extensions of `features`.
absl::StatusOr<VulkanHandles> CreateLogicalDevice(const PhysicalDevice& physical,
                                                  const VkDeviceCreateInfo& features);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_LOGICAL_DEVICE_H_
