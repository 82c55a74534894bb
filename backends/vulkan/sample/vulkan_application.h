#ifndef HONE_BACKENDS_VULKAN_SAMPLE_VULKAN_APPLICATION_H_
#define HONE_BACKENDS_VULKAN_SAMPLE_VULKAN_APPLICATION_H_

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace sample {

struct MappedBuffer {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  std::span<float> values;
};

// The least that a Vulkan program has before it meets hone. It uses the best device, and ends the
// process if there is none.
class VulkanApplication {
 public:
  VulkanApplication();
  ~VulkanApplication();

  MappedBuffer NewBuffer(size_t length, float value);

  VkCommandBuffer Begin();
  // The host and the next command buffer then see what this one wrote.
  void SubmitAndWait();

  VkPhysicalDevice gpu = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  uint32_t queue_family = 0;
  VkQueue queue = VK_NULL_HANDLE;
  std::mutex queue_mutex;

 private:
  void ChooseGpu();

  VkInstance instance_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  std::vector<MappedBuffer> buffers_;
};

}  // namespace sample

#endif  // HONE_BACKENDS_VULKAN_SAMPLE_VULKAN_APPLICATION_H_
