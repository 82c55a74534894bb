#include "hone/backends/vulkan/shader_checks.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/checks.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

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

absl::Status CheckFullSubgroups(const ShaderInterface& shader, const KernelSource& source,
                                const Context& context) {
  const uint64_t size =
      source.subgroup_size != 0 ? source.subgroup_size : context.physical.info.limits.subgroup_size;
  if (shader.local[0] % size != 0) {
    return absl::FailedPreconditionError(
        absl::StrCat("cooperative matrices need full subgroups, but the workgroup's x size, ",
                     shader.local[0], ", is no multiple of ", size));
  }
  if (shader.version >= kSpirvWithFullSubgroups || context.features.Has("computeFullSubgroups")) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      "cooperative matrices need the feature computeFullSubgroups or SPIR-V 1.6; enable the "
      "feature, or compile with --target-env=vulkan1.3");
}

}  // namespace

absl::Status CheckShader(const ShaderInterface& shader, const KernelSource& source,
                         const Context& context) {
  HONE_RETURN_IF_ERROR(CheckDeclaredWorkgroup(shader.local, source.local));
  HONE_RETURN_IF_ERROR(CheckLocalMemory(shader.shared_bytes, context.physical.info.limits));
  HONE_RETURN_IF_ERROR(context.features.Check(shader));
  const auto by_address = [](const DeclaredArgument& each) { return each.binding.by_address; };
  if (std::ranges::any_of(source.arguments, by_address)) {
    HONE_RETURN_IF_ERROR(context.features.Require("bufferDeviceAddress"));
  }
  if (shader.needs_full_subgroups()) {
    HONE_RETURN_IF_ERROR(CheckFullSubgroups(shader, source, context));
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
