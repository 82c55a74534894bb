#include "hone/backends/vulkan/kernel.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/backends/checks.h"
#include "hone/backends/device.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/buffer.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/kernel_binary.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/result.h"
#include "hone/backends/vulkan/shader_checks.h"
#include "hone/backends/vulkan/specialization.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

constexpr uint32_t kNoBinding = ~uint32_t{0};

// Sizes that the compiler knows make each copy one instruction.
inline void CopyScalar(const Scalar& scalar, uint32_t size, std::byte* to) {
  if (size == 4) [[likely]] {
    std::memcpy(to, &scalar.bits, 4);
  } else if (size == 8) {
    std::memcpy(to, &scalar.bits, 8);
  } else if (size == 2) {
    std::memcpy(to, &scalar.bits, 2);
  } else {
    std::memcpy(to, &scalar.bits, 1);
  }
}

VkDescriptorType TypeOf(const Binding& binding) {
  return binding.is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

using PipelineCache = Owned<VkPipelineCache, vkDestroyPipelineCache>;

// A driver ignores data whose header names another device or version.
absl::Status CreateCache(std::string_view data, PipelineCache& cache) {
  const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = data.size(),
                                       .pInitialData = data.data()};
  return ToStatus(cache.Create(vkCreatePipelineCache, info), "creating a pipeline cache");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Kernel>> VulkanKernel::Create(const Context& context,
                                                             const KernelSource& source,
                                                             const SpecializedShader& shader,
                                                             std::string_view pipeline_cache) {
  HONE_RETURN_IF_ERROR(CheckShader(shader.interface, source, context));
  std::unique_ptr<VulkanKernel> kernel(new VulkanKernel(context, source, shader));
  HONE_RETURN_IF_ERROR(kernel->CreateLayout());
  HONE_RETURN_IF_ERROR(kernel->CreateDescriptorTemplate());
  // A sweep has none: it never repeats a pipeline, and its threads would share a lock.
  PipelineCache cache(context);
  if (!pipeline_cache.empty()) HONE_RETURN_IF_ERROR(CreateCache(pipeline_cache, cache));
  HONE_RETURN_IF_ERROR(kernel->CreatePipeline(cache.get(), kernel->pipeline_));
  return kernel;
}

VulkanKernel::VulkanKernel(const Context& context, const KernelSource& source,
                           const SpecializedShader& shader)
    : context_(context),
      name_(source.name),
      interface_(shader.interface),
      words_(shader.words),
      subgroup_size_(source.subgroup_size),
      set_layout_(context),
      layout_(context),
      descriptors_(context),
      pipeline_(context) {
  for (const Binding& binding : interface_.bindings) {
    sockets_.push_back({binding.index, MaxRange(binding), binding.length_is_read ? 0 : ~uint64_t{0},
                        Alignment(binding) - 1});
  }
  sockets_.push_back({.index = kNoBinding});
  for (const PushConstant& constant : interface_.push_constants) {
    push_slots_.push_back({constant.offset, constant.size});
  }
  push_slots_.push_back({.size = 0});
}

absl::Status VulkanKernel::CreateLayout() {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  bindings.reserve(interface_.bindings.size());
  for (const Binding& binding : interface_.bindings) {
    bindings.push_back({binding.index, TypeOf(binding), 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  const VkDescriptorSetLayoutCreateInfo set{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
      .bindingCount = static_cast<uint32_t>(bindings.size()),
      .pBindings = bindings.data()};
  HONE_RETURN_IF_ERROR(
      ToStatus(set_layout_.Create(vkCreateDescriptorSetLayout, set), "creating the bindings"));
  VkDescriptorSetLayout set_layout = set_layout_.get();
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, interface_.push_bytes};
  const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = &set_layout,
                                          .pushConstantRangeCount = range.size == 0 ? 0U : 1U,
                                          .pPushConstantRanges = &range};
  return ToStatus(layout_.Create(vkCreatePipelineLayout, layout), "creating the pipeline's layout");
}

absl::Status VulkanKernel::CreateDescriptorTemplate() {
  if (interface_.bindings.empty()) return absl::OkStatus();
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  for (const Binding& binding : interface_.bindings) {
    entries.push_back({.dstBinding = binding.index,
                       .descriptorCount = 1,
                       .descriptorType = TypeOf(binding),
                       .offset = entries.size() * sizeof(VkDescriptorBufferInfo),
                       .stride = sizeof(VkDescriptorBufferInfo)});
  }
  const VkDescriptorUpdateTemplateCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
      .descriptorUpdateEntryCount = static_cast<uint32_t>(entries.size()),
      .pDescriptorUpdateEntries = entries.data(),
      .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
      .pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
      .pipelineLayout = layout_.get()};
  return ToStatus(descriptors_.Create(vkCreateDescriptorUpdateTemplate, info),
                  "creating the bindings' template");
}

absl::Status VulkanKernel::CreatePipeline(VkPipelineCache cache, Pipeline& pipeline) const {
  Owned<VkShaderModule, vkDestroyShaderModule> shader_module(context_);
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = std::span(words_).size_bytes(),
                                      .pCode = words_.data()};
  HONE_RETURN_IF_ERROR(
      ToStatus(shader_module.Create(vkCreateShaderModule, code), "loading the shader"));
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = subgroup_size_};
  // A device that cannot be asked has only one size, which CheckSource has seen to.
  const bool requires_size = subgroup_size_ != 0 && context_.physical.max_subgroups != 0;
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = requires_size ? &required : nullptr,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = shader_module.get(),
                .pName = interface_.entry.c_str()},
      .layout = layout_.get()};
  const auto create = [cache](VkDevice device, auto* one, auto allocator, VkPipeline* created) {
    return vkCreateComputePipelines(device, cache, 1, one, allocator, created);
  };
  return ToStatus(pipeline.Create(create, info), "creating the pipeline");
}

// A driver hands over its code only through a cache that a pipeline was created with.
std::string VulkanKernel::Binary() const {
  PipelineCache cache(context_);
  Pipeline twin(context_);
  size_t size = 0;
  std::string data;
  if (CreateCache("", cache).ok() && CreatePipeline(cache.get(), twin).ok() &&
      vkGetPipelineCacheData(context_.device(), cache.get(), &size, nullptr) == VK_SUCCESS) {
    data.resize(size);
    const VkResult result =
        vkGetPipelineCacheData(context_.device(), cache.get(), &size, data.data());
    data.resize(result == VK_SUCCESS ? size : 0);
  }
  return KernelBinary{{words_, interface_}, data}.Format(context_.physical.api_version);
}

std::string VulkanKernel::CodeFingerprint() const {
  return Fingerprinter()
      .Add(FingerprintOf(words_))
      .Add(interface_.entry)
      .Add(absl::StrJoin(interface_.local, " "))
      .Add(absl::StrCat(subgroup_size_))
      .Finish();
}

absl::Status VulkanKernel::Check(const Dimensions& groups,
                                 std::span<const KernelArgument> arguments) const {
  HONE_RETURN_IF_ERROR(At(name_, CheckArguments(arguments)));
  return At(name_, CheckGroups(groups, context_.physical.info.limits));
}

// Arguments to spare are allowed: compilers drop what a shader does not use.
absl::Status VulkanKernel::CheckArguments(std::span<const KernelArgument> arguments) const {
  std::vector<BufferView> buffers;
  std::vector<Scalar> scalars;
  for (const KernelArgument& argument : arguments) {
    if (const auto* view = std::get_if<BufferView>(&argument)) buffers.push_back(*view);
    if (const auto* scalar = std::get_if<Scalar>(&argument)) scalars.push_back(*scalar);
  }
  for (const Binding& binding : interface_.bindings) {
    if (binding.index >= buffers.size()) {
      return absl::InvalidArgumentError(absl::StrCat("the shader uses binding ", binding.index,
                                                     " but is given ", buffers.size(),
                                                     " buffers, which are bound from 0"));
    }
    HONE_RETURN_IF_ERROR(
        At(absl::StrCat("binding ", binding.index), CheckBuffer(binding, buffers[binding.index])));
  }
  if (scalars.size() < interface_.push_constants.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the shader has ", interface_.push_constants.size(),
                     " push constants but is given ", scalars.size(), " scalars"));
  }
  for (size_t i = 0; i < interface_.push_constants.size(); ++i) {
    const PushConstant& constant = interface_.push_constants[i];
    if (constant.size != scalars[i].size) {
      return absl::InvalidArgumentError(absl::StrCat("push constant ", i + 1, " (", constant.name,
                                                     "): takes ", constant.size,
                                                     " bytes but is given ", scalars[i].size));
    }
  }
  return absl::OkStatus();
}

absl::Status VulkanKernel::CheckBuffer(const Binding& binding, const BufferView& view) const {
  if (view.size > MaxRange(binding)) {
    return absl::FailedPreconditionError(
        absl::StrCat(view.size, " bytes exceed the device's limit of ", MaxRange(binding)));
  }
  return CheckView(view, Alignment(binding));
}

uint64_t VulkanKernel::MaxRange(const Binding& binding) const {
  const VkPhysicalDeviceLimits& limits = context_.physical.limits;
  return binding.is_uniform ? limits.maxUniformBufferRange : limits.maxStorageBufferRange;
}

uint64_t VulkanKernel::Alignment(const Binding& binding) const {
  const VkPhysicalDeviceLimits& limits = context_.physical.limits;
  return binding.is_uniform ? limits.minUniformBufferOffsetAlignment
                            : limits.minStorageBufferOffsetAlignment;
}

inline VkDescriptorBufferInfo VulkanKernel::Socket::Describe(const BufferView& view) const {
  const uint64_t range = view.size + (view.slack & slack_mask);
  // A range cannot be empty, but one byte holds no element of any wider type.
  if (range == 0) [[unlikely]]
    return {BufferOf(view), 0, 1};
  return {BufferOf(view), view.offset, std::min(range, max_range)};
}

absl::Status VulkanKernel::Enqueue(void* stream, const Dimensions& groups,
                                   std::span<const KernelArgument> arguments) const {
  // NOLINTBEGIN(*-member-init): clearing these would cost more than the rest of the call.
  std::array<VkDescriptorBufferInfo, kMaxBindings> buffers;
  std::array<std::byte, kMaxPushBytes> push;  // No shader reads the padding between its members.
  // NOLINTEND(*-member-init)
  const Socket* socket = sockets_.data();
  const PushSlot* slot = push_slots_.data();
  VkDescriptorBufferInfo* buffer = buffers.data();
  uint32_t binding = 0;
  for (const KernelArgument& argument : arguments) {
    if (std::holds_alternative<BufferView>(argument)) {
      if (socket->index != binding++) [[unlikely]]
        continue;
      const auto& view = std::get<BufferView>(argument);
      if (view.handle == nullptr || (view.offset & socket->misaligned_bits) != 0) [[unlikely]]
        break;
      *buffer++ = socket++->Describe(view);
    } else if (std::holds_alternative<Scalar>(argument) && slot->size != 0) {
      const PushSlot filled = *slot++;
      CopyScalar(std::get<Scalar>(argument), filled.size, &push[filled.offset]);
    }
  }
  if (socket->index != kNoBinding || slot->size != 0) [[unlikely]]
    return Check(groups, arguments);
  auto* commands = static_cast<VkCommandBuffer>(stream);
  const LaunchFunctions& record = context_.launch;
  record.bind_pipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.get());
  if (buffer != buffers.data()) {
    record.push_descriptors(commands, descriptors_.get(), layout_.get(), 0, buffers.data());
  }
  if (interface_.push_bytes != 0) {
    record.push_constants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          interface_.push_bytes, push.data());
  }
  record.dispatch(commands, groups[0], groups[1], groups[2]);
  return absl::OkStatus();
}

}  // namespace hone::vulkan
