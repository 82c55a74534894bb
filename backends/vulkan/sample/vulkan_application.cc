#include "hone/backends/vulkan/sample/vulkan_application.h"

#include <algorithm>

#include "absl/log/check.h"

#define CHECK_VK(call) QCHECK_EQ(call, VK_SUCCESS)

namespace sample {

VulkanApplication::VulkanApplication() {
  const VkApplicationInfo about{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &about};
  CHECK_VK(vkCreateInstance(&instance, nullptr, &instance_)) << "there is no Vulkan driver";
  ChooseGpu();

  const float priority = 1;
  const VkDeviceQueueCreateInfo one_queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = queue_family,
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
  const char* const needed_by_hone = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
  const VkDeviceCreateInfo logical{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &one_queue,
                                   .enabledExtensionCount = 1,
                                   .ppEnabledExtensionNames = &needed_by_hone};
  CHECK_VK(vkCreateDevice(gpu, &logical, nullptr, &device));
  vkGetDeviceQueue(device, queue_family, 0, &queue);

  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .queueFamilyIndex = queue_family};
  CHECK_VK(vkCreateCommandPool(device, &pool, nullptr, &pool_));
  const VkCommandBufferAllocateInfo commands{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = pool_,
      .commandBufferCount = 1};
  CHECK_VK(vkAllocateCommandBuffers(device, &commands, &commands_));
}

void VulkanApplication::ChooseGpu() {
  uint32_t count = 0;
  vkEnumeratePhysicalDevices(instance_, &count, nullptr);
  QCHECK_GT(count, 0U) << "there is no Vulkan device";
  std::vector<VkPhysicalDevice> gpus(count);
  vkEnumeratePhysicalDevices(instance_, &count, gpus.data());
  gpu = std::ranges::max(gpus, {}, [](VkPhysicalDevice candidate) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(candidate, &properties);
    return std::pair(properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                     properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU);
  });
  vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, families.data());
  while ((families.at(queue_family).queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) ++queue_family;
}

VulkanApplication::~VulkanApplication() {
  for (const MappedBuffer& mapped : buffers_) {
    vkDestroyBuffer(device, mapped.buffer, nullptr);
    vkFreeMemory(device, mapped.memory, nullptr);
  }
  vkDestroyCommandPool(device, pool_, nullptr);
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

MappedBuffer VulkanApplication::NewBuffer(size_t length, float value) {
  MappedBuffer& mapped = buffers_.emplace_back();
  const VkBufferCreateInfo buffer{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = length * sizeof(float),
                                  .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  CHECK_VK(vkCreateBuffer(device, &buffer, nullptr, &mapped.buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, mapped.buffer, &needs);
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(gpu, &memory);
  VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  .allocationSize = needs.size};
  // Vulkan promises that there is such a type.
  for (uint32_t& type = allocation.memoryTypeIndex;
       (needs.memoryTypeBits & (1U << type)) == 0 ||
       (memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0;) {
    ++type;
  }
  CHECK_VK(vkAllocateMemory(device, &allocation, nullptr, &mapped.memory));
  CHECK_VK(vkBindBufferMemory(device, mapped.buffer, mapped.memory, 0));
  void* start = nullptr;
  CHECK_VK(vkMapMemory(device, mapped.memory, 0, VK_WHOLE_SIZE, 0, &start));
  mapped.values = {static_cast<float*>(start), length};
  std::ranges::fill(mapped.values, value);
  return mapped;
}

VkCommandBuffer VulkanApplication::Begin() {
  CHECK_VK(vkResetCommandPool(device, pool_, 0));
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CHECK_VK(vkBeginCommandBuffer(commands_, &begin));
  return commands_;
}

void VulkanApplication::SubmitAndWait() {
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &barrier, 0, nullptr, 0, nullptr);
  CHECK_VK(vkEndCommandBuffer(commands_));
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands_};
  const std::scoped_lock lock(queue_mutex);
  CHECK_VK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  CHECK_VK(vkQueueWaitIdle(queue));
}

}  // namespace sample
