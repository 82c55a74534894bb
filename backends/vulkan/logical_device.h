#ifndef HONE_BACKENDS_VULKAN_LOGICAL_DEVICE_H_
#define HONE_BACKENDS_VULKAN_LOGICAL_DEVICE_H_

#include "absl/status/statusor.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/vulkan_backend.h"

namespace hone::vulkan {

// Creates a VkDevice with one queue and the features that compute shaders commonly need, as far
// as the device has them. The caller destroys it.
absl::StatusOr<VulkanHandles> CreateLogicalDevice(const PhysicalDevice& physical);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_LOGICAL_DEVICE_H_
