#include "hone/backends/vulkan/logical_device.h"

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/vulkan/enabled_features.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/result.h"
#include "hone/backends/vulkan/vulkan_backend.h"

namespace hone::vulkan {
namespace {

// The feature structures that a device knows, linked, and the extensions that they come from.
struct FeatureChain {
  explicit FeatureChain(const PhysicalDevice& physical) {
    Chain(all, v11);
    Chain(all, v12);
    if (physical.api_version >= VK_API_VERSION_1_3) Chain(all, v13);
    const auto add_if_present = [&](const char* extension, auto& features) {
      if (!physical.HasExtension(extension)) return;
      extensions.push_back(extension);
      Chain(all, features);
    };
    add_if_present(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, atomics);
    add_if_present(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME, matrices);
    add_if_present(VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME, bfloat16);
    add_if_present(VK_EXT_SHADER_FLOAT8_EXTENSION_NAME, float8);
  }
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  std::vector<const char*> extensions = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME};
  VkPhysicalDeviceFeatures2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{.sType =
                                           VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{.sType =
                                           VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features v13{.sType =
                                           VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};
  VkPhysicalDeviceShaderBfloat16FeaturesKHR bfloat16{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_BFLOAT16_FEATURES_KHR};
  VkPhysicalDeviceShaderFloat8FeaturesEXT float8{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT8_FEATURES_EXT};
};

bool Enable(VkBool32 present, VkBool32& enabled) {
  enabled = present;
  return present == VK_TRUE;
}

// Robust buffer access stays off: it slows kernels, and hides their stray writes.
VulkanFeatures EnableWherePresent(const FeatureChain& present, FeatureChain& enabled) {
#define HONE_ENABLE(feature) Enable(present.feature, enabled.feature)
  HONE_ENABLE(all.features.shaderStorageImageExtendedFormats);
  HONE_ENABLE(all.features.shaderImageGatherExtended);
  HONE_ENABLE(bfloat16.shaderBFloat16DotProduct);
  HONE_ENABLE(bfloat16.shaderBFloat16CooperativeMatrix);
  HONE_ENABLE(float8.shaderFloat8CooperativeMatrix);
  HONE_ENABLE(v11.uniformAndStorageBuffer16BitAccess);
  HONE_ENABLE(v11.storagePushConstant16);
  HONE_ENABLE(v12.uniformAndStorageBuffer8BitAccess);
  HONE_ENABLE(v12.storagePushConstant8);
  HONE_ENABLE(v12.scalarBlockLayout);
  HONE_ENABLE(v12.uniformBufferStandardLayout);
  HONE_ENABLE(v12.shaderSubgroupExtendedTypes);
  HONE_ENABLE(v12.subgroupBroadcastDynamicId);
  HONE_ENABLE(v12.shaderSharedInt64Atomics);
  HONE_ENABLE(v12.vulkanMemoryModelDeviceScope);
  HONE_ENABLE(v13.shaderIntegerDotProduct);
  HONE_ENABLE(v13.shaderZeroInitializeWorkgroupMemory);
  HONE_ENABLE(atomics.shaderBufferFloat32Atomics);
  HONE_ENABLE(atomics.shaderSharedFloat32Atomics);
  HONE_ENABLE(atomics.shaderSharedFloat32AtomicAdd);
  return {.shader_float16 = HONE_ENABLE(v12.shaderFloat16),
          .shader_float64 = HONE_ENABLE(all.features.shaderFloat64),
          .shader_int8 = HONE_ENABLE(v12.shaderInt8),
          .shader_int16 = HONE_ENABLE(all.features.shaderInt16),
          .shader_int64 = HONE_ENABLE(all.features.shaderInt64),
          .storage_buffer_8bit_access = HONE_ENABLE(v12.storageBuffer8BitAccess),
          .storage_buffer_16bit_access = HONE_ENABLE(v11.storageBuffer16BitAccess),
          .shader_buffer_int64_atomics = HONE_ENABLE(v12.shaderBufferInt64Atomics),
          .shader_buffer_float32_atomic_add = HONE_ENABLE(atomics.shaderBufferFloat32AtomicAdd),
          .vulkan_memory_model = HONE_ENABLE(v12.vulkanMemoryModel),
          .cooperative_matrix = HONE_ENABLE(matrices.cooperativeMatrix),
          .subgroup_size_control = HONE_ENABLE(v13.subgroupSizeControl),
          .maintenance4 = HONE_ENABLE(v13.maintenance4),
          .buffer_device_address = HONE_ENABLE(v12.bufferDeviceAddress),
          .shader_storage_image_read_without_format =
              HONE_ENABLE(all.features.shaderStorageImageReadWithoutFormat),
          .shader_storage_image_write_without_format =
              HONE_ENABLE(all.features.shaderStorageImageWriteWithoutFormat),
          .shader_bfloat16_type = HONE_ENABLE(bfloat16.shaderBFloat16Type),
          .shader_float8 = HONE_ENABLE(float8.shaderFloat8)};
#undef HONE_ENABLE
}

}  // namespace

absl::StatusOr<VulkanHandles> CreateLogicalDevice(const PhysicalDevice& physical) {
  FeatureChain present(physical);
  vkGetPhysicalDeviceFeatures2(physical.handle, &present.all);
  FeatureChain enabled(physical);
  VulkanHandles handles{.physical_device = physical.handle,
                        .queue_family = physical.compute_family,
                        .api_version = physical.api_version,
                        .features = EnableWherePresent(present, enabled)};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = handles.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &enabled.all,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<uint32_t>(enabled.extensions.size()),
      .ppEnabledExtensionNames = enabled.extensions.data()};
  const VkResult result = vkCreateDevice(physical.handle, &info, nullptr, &handles.device);
  if (result != VK_SUCCESS) {
    return absl::UnavailableError(ToStatus(result, "opening the device").message());
  }
  vkGetDeviceQueue(handles.device, handles.queue_family, 0, &handles.queue);
  return handles;
}

}  // namespace hone::vulkan
