#include "hone/backends/vulkan/shader_checks.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/checks.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/enabled_features.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

struct Need {
  spv::Capability capability;
  bool VulkanFeatures::* feature;
  std::string_view name;
};

using spv::Capability;
constexpr auto kNeeds = std::to_array<Need>({
    {Capability::Float16, &VulkanFeatures::shader_float16, "shaderFloat16"},
    {Capability::Float64, &VulkanFeatures::shader_float64, "shaderFloat64"},
    {Capability::Int8, &VulkanFeatures::shader_int8, "shaderInt8"},
    {Capability::Int16, &VulkanFeatures::shader_int16, "shaderInt16"},
    {Capability::Int64, &VulkanFeatures::shader_int64, "shaderInt64"},
    {Capability::StorageBuffer8BitAccess, &VulkanFeatures::storage_buffer_8bit_access,
     "storageBuffer8BitAccess"},
    {Capability::StorageBuffer16BitAccess, &VulkanFeatures::storage_buffer_16bit_access,
     "storageBuffer16BitAccess"},
    {Capability::Int64Atomics, &VulkanFeatures::shader_buffer_int64_atomics,
     "shaderBufferInt64Atomics"},
    {Capability::AtomicFloat32AddEXT, &VulkanFeatures::shader_buffer_float32_atomic_add,
     "shaderBufferFloat32AtomicAdd"},
    {Capability::VulkanMemoryModel, &VulkanFeatures::vulkan_memory_model, "vulkanMemoryModel"},
    {Capability::CooperativeMatrixKHR, &VulkanFeatures::cooperative_matrix, "cooperativeMatrix"},
    {Capability::PhysicalStorageBufferAddresses, &VulkanFeatures::buffer_device_address,
     "bufferDeviceAddress"},
    {Capability::StorageImageReadWithoutFormat,
     &VulkanFeatures::shader_storage_image_read_without_format,
     "shaderStorageImageReadWithoutFormat"},
    {Capability::StorageImageWriteWithoutFormat,
     &VulkanFeatures::shader_storage_image_write_without_format,
     "shaderStorageImageWriteWithoutFormat"},
    {Capability::BFloat16TypeKHR, &VulkanFeatures::shader_bfloat16_type, "shaderBFloat16Type"},
    {Capability::Float8EXT, &VulkanFeatures::shader_float8, "shaderFloat8"},
});

absl::Status Lacks(std::string_view feature) {
  return absl::FailedPreconditionError(absl::StrCat("the shader needs the feature ", feature,
                                                    ", which the device lacks or has not enabled"));
}

absl::Status CheckAtMost(uint64_t count, uint64_t limit, std::string_view what) {
  if (count <= limit) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(count, " ", what, " exceed the limit of ", limit));
}

absl::Status CheckBindingCounts(const ShaderInterface& shader,
                                const VkPhysicalDeviceLimits& limits) {
  using enum Binding::Kind;
  const auto count = [&](auto... kinds) -> uint64_t {
    return (std::ranges::count(shader.bindings, kinds, &Binding::kind) + ...);
  };
  absl::Status status = CheckAtMost(shader.bindings.size(), kMaxBindings, "bindings");
  status.Update(CheckAtMost(count(kUniformBuffer), limits.maxPerStageDescriptorUniformBuffers,
                            "uniform buffers"));
  status.Update(CheckAtMost(count(kStorageBuffer), limits.maxPerStageDescriptorStorageBuffers,
                            "storage buffers"));
  status.Update(CheckAtMost(count(kStorageImage), limits.maxPerStageDescriptorStorageImages,
                            "storage images"));
  status.Update(CheckAtMost(count(kSampledImage, kCombinedImageSampler),
                            limits.maxPerStageDescriptorSampledImages, "sampled images"));
  status.Update(CheckAtMost(count(kSampler, kCombinedImageSampler),
                            limits.maxPerStageDescriptorSamplers, "samplers"));
  return status;
}

}  // namespace

absl::Status CheckShader(const ShaderInterface& shader, const KernelSource& source,
                         const Context& context) {
  HONE_RETURN_IF_ERROR(CheckDeclaredWorkgroup(shader.local, source.local));
  HONE_RETURN_IF_ERROR(CheckLocalMemory(shader.shared_bytes, context.physical.info.limits));
  const VulkanFeatures& features = context.handles.features;
  for (const Need& need : kNeeds) {
    if (!(features.*need.feature) &&
        std::ranges::count(shader.capabilities, need.capability) != 0) {
      return Lacks(need.name);
    }
  }
  if (shader.uses_local_size_id && !features.maintenance4) return Lacks("maintenance4");
  const auto by_address = [](const DeclaredArgument& each) { return each.binding.by_address; };
  if (!features.buffer_device_address && std::ranges::any_of(source.arguments, by_address)) {
    return Lacks("bufferDeviceAddress");
  }

  const VkPhysicalDeviceLimits& limits = context.physical.limits;
  HONE_RETURN_IF_ERROR(CheckBindingCounts(shader, limits));
  if (source.subgroup_size != 0 && context.physical.max_subgroups != 0) {
    HONE_RETURN_IF_ERROR(CheckAtMost(
        Product(source.local), uint64_t{context.physical.max_subgroups} * source.subgroup_size,
        absl::StrCat("threads in subgroups of ", source.subgroup_size)));
  }
  return CheckAtMost(shader.push_bytes, std::min(kMaxPushBytes, limits.maxPushConstantsSize),
                     "bytes of push constants");
}

}  // namespace hone::vulkan
