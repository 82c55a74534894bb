#include "hone/tests/backends/simulated_gpu.h"

#include <dlfcn.h>

#include <algorithm>
#include <span>

#define LOADERS(function) reinterpret_cast<PFN_##function>(dlsym(RTLD_NEXT, #function))

namespace {

hone::SimulatedGpu* simulated = nullptr;

}  // namespace

hone::SimulatedGpu::SimulatedGpu() { simulated = this; }
hone::SimulatedGpu::~SimulatedGpu() { simulated = nullptr; }

// Hidden, or drivers and layers that have functions of these names would call them too.
#define STAND_IN(function) __asm__(".hidden " #function);

STAND_IN(vkGetPhysicalDeviceProperties)
void vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* answer) {
  LOADERS(vkGetPhysicalDeviceProperties)(device, answer);
  if (simulated != nullptr && simulated->api_version) answer->apiVersion = *simulated->api_version;
}

STAND_IN(vkEnumerateDeviceExtensionProperties)
VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char* layer,
                                              uint32_t* count, VkExtensionProperties* answers) {
  const VkResult result =
      LOADERS(vkEnumerateDeviceExtensionProperties)(device, layer, count, answers);
  if (simulated == nullptr || answers == nullptr) return result;
  for (VkExtensionProperties& answer : std::span(answers, *count)) {
    if (answer.extensionName == simulated->hidden_extension) answer = {"VK_TEST_hidden"};
  }
  return result;
}

STAND_IN(vkGetPhysicalDeviceQueueFamilyProperties)
void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice device, uint32_t* count,
                                              VkQueueFamilyProperties* answers) {
  if (simulated == nullptr || simulated->queue_families.empty()) {
    return LOADERS(vkGetPhysicalDeviceQueueFamilyProperties)(device, count, answers);
  }
  *count = simulated->queue_families.size();
  if (answers != nullptr) std::ranges::copy(simulated->queue_families, answers);
}

STAND_IN(vkCreateShaderModule)
VkResult vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* made) {
  if (simulated != nullptr && simulated->withholds_shaders) return VK_SUCCESS;
  return LOADERS(vkCreateShaderModule)(device, info, allocator, made);
}

STAND_IN(vkCreateComputePipelines)
VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo* infos,
                                  const VkAllocationCallbacks* allocator, VkPipeline* made) {
  if (simulated != nullptr) simulated->last_stage_flags = infos->stage.flags;
  if (simulated != nullptr && simulated->withholds_shaders) return VK_ERROR_UNKNOWN;
  return LOADERS(vkCreateComputePipelines)(device, cache, count, infos, allocator, made);
}
