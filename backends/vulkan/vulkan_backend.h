#ifndef HONE_BACKENDS_VULKAN_VULKAN_BACKEND_H_
#define HONE_BACKENDS_VULKAN_VULKAN_BACKEND_H_

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/vulkan/enabled_features.h"

namespace hone {

// The devices that have Vulkan 1.2 and can compute. Drivers start at the first use.
const Backend& VulkanBackend();

// For each device that VulkanBackend() leaves out, a line that names it and says why.
std::vector<std::string> UnusableVulkanDevices();

// The same on the caller's instance, say one with layers. It must have been created for
// Vulkan 1.3 or later, and must outlive the backend and its devices.
std::unique_ptr<Backend> VulkanBackendOn(VkInstance instance);

// An application's device. All of it must outlive the Device.
struct VulkanHandles {
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;  // One that can compute.
  uint32_t queue_family = 0;
  uint32_t api_version = VK_API_VERSION_1_2;  // What the instance was created for; 1.2 or later.
  VulkanFeatures features;                    // Counts only without `create_info`.
  // Held around each submission. Needed if the application may submit while hone does.
  std::mutex* queue_mutex = nullptr;
  // What the device was created with, which tells hone all that shaders may use. It is read during
  // AdoptVulkanDevice only.
  const VkDeviceCreateInfo* create_info = nullptr;
};

// A BufferView can then hold the application's VkBuffer. It needs storage usage for kernels, and
// transfer usage for Write, Read and copies, which all follow what the queue was given earlier.
// Kernel::Enqueue replaces the compute pipeline, set 0 and push constants, and adds no barrier.
absl::StatusOr<std::unique_ptr<Device>> AdoptVulkanDevice(const VulkanHandles& handles);

// Without VK_KHR_push_descriptor, each launch into a command buffer takes a descriptor set. This
// frees them, once that buffer's work has ended and will not be submitted again. On any other
// device it does nothing.
void ReleaseDescriptorSets(Device& device, VkCommandBuffer commands);

}  // namespace hone

#endif  // HONE_BACKENDS_VULKAN_VULKAN_BACKEND_H_
