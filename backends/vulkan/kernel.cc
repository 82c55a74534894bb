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
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/backends/checks.h"
#include "hone/backends/device.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/argument_checks.h"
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
  // In the order of Binding::Kind.
  constexpr std::array kTypes = {
      VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,         VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
      VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,          VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
      VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLER};
  return kTypes[static_cast<size_t>(binding.kind)];
}

bool NeedsRenumbering(const Binding& binding) {
  // Drivers may set memory aside for every number up to the largest.
  return binding.set != 0 || binding.index >= kMaxBindings;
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
  HONE_ASSIGN_OR_RETURN(ArgumentMap map, ArgumentMap::Create(shader.interface, source.arguments));
  for (const ArgumentMap::Entry& entry : map.entries) {
    HONE_RETURN_IF_ERROR(CheckFormatUse(context, entry));
  }
  std::unique_ptr<VulkanKernel> kernel(new VulkanKernel(context, source, shader, std::move(map)));
  HONE_RETURN_IF_ERROR(kernel->CreateSamplers());
  HONE_RETURN_IF_ERROR(kernel->CreateLayout());
  HONE_RETURN_IF_ERROR(kernel->CreateDescriptorTemplate());
  // A sweep has none: it never repeats a pipeline, and its threads would share a lock.
  PipelineCache cache(context);
  if (!pipeline_cache.empty()) HONE_RETURN_IF_ERROR(CreateCache(pipeline_cache, cache));
  HONE_RETURN_IF_ERROR(kernel->CreatePipeline(cache.get(), kernel->pipeline_));
  return kernel;
}

VulkanKernel::VulkanKernel(const Context& context, const KernelSource& source,
                           const SpecializedShader& shader, ArgumentMap map)
    : context_(context),
      name_(source.name),
      interface_(shader.interface),
      map_(std::move(map)),
      takes_only_buffers_(!map_.has_images && map_.addresses.empty()),
      is_renumbered_(std::ranges::any_of(interface_.bindings, NeedsRenumbering)),
      words_(shader.words),
      constant_ids_(shader.constant_ids),
      subgroup_size_(source.subgroup_size),
      set_layout_(context),
      layout_(context),
      descriptors_(context),
      pipeline_(context) {
  for (const auto& [binding, ordinal, format, sampler] : map_.entries) {
    const BufferLimits limits = BufferLimits::Of(binding, context.physical.limits);
    sockets_.push_back({ordinal, limits.max_range, binding.length_is_read ? 0 : ~uint64_t{0},
                        limits.alignment - 1});
  }
  sockets_.push_back({.ordinal = kNoBinding});
  for (const PushConstant& constant : interface_.push_constants) {
    push_slots_.push_back({constant.offset, constant.size()});
  }
  push_slots_.push_back({.size = 0});
}

uint32_t VulkanKernel::BindingNumber(size_t index) const {
  const Binding& binding = map_.entries[index].binding;
  return is_renumbered_ ? PositionOf(binding.set, binding.index, interface_.bindings)
                        : binding.index;
}

absl::Status VulkanKernel::CreateSamplers() {
  for (const auto& [binding, ordinal, format, state] : map_.entries) {
    OwnedSampler& sampler = samplers_.emplace_back(context_);
    if (binding.kind < Binding::Kind::kCombinedImageSampler) continue;
    HONE_RETURN_IF_ERROR(CreateSampler(state, IsFloat(binding.sampled_type), sampler));
  }
  return absl::OkStatus();
}

absl::Status VulkanKernel::CreateLayout() {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  bindings.reserve(map_.entries.size());
  for (const ArgumentMap::Entry& entry : map_.entries) {
    bindings.push_back(
        {BindingNumber(bindings.size()), TypeOf(entry.binding), 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  const VkDescriptorSetLayoutCreateInfo set{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .flags = context_.pushes_descriptors()
                   ? VkFlags{VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR}
                   : 0,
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
  entries.reserve(map_.entries.size());
  for (const ArgumentMap::Entry& entry : map_.entries) {
    entries.push_back({.dstBinding = BindingNumber(entries.size()),
                       .descriptorCount = 1,
                       .descriptorType = TypeOf(entry.binding),
                       .offset = entries.size() * sizeof(Descriptor),
                       .stride = sizeof(Descriptor)});
  }
  const VkDescriptorUpdateTemplateCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
      .descriptorUpdateEntryCount = static_cast<uint32_t>(entries.size()),
      .pDescriptorUpdateEntries = entries.data(),
      .templateType = context_.pushes_descriptors()
                          ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
                          : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
      .descriptorSetLayout = set_layout_.get(),
      .pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
      .pipelineLayout = layout_.get()};
  return ToStatus(descriptors_.Create(vkCreateDescriptorUpdateTemplate, info),
                  "creating the bindings' template");
}

absl::Status VulkanKernel::CreatePipeline(VkPipelineCache cache, Pipeline& pipeline) const {
  HONE_ASSIGN_OR_RETURN(const SpirvWords words,
                        is_renumbered_ ? Renumber(words_, interface_.bindings) : words_);
  Owned<VkShaderModule, vkDestroyShaderModule> shader_module(context_);
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = std::span(words).size_bytes(),
                                      .pCode = words.data()};
  HONE_RETURN_IF_ERROR(
      ToStatus(shader_module.Create(vkCreateShaderModule, code), "loading the shader"));
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = subgroup_size_};
  // A device that cannot be asked has only one size, which CheckSource has seen to.
  const bool requires_size = subgroup_size_ != 0 && context_.physical.max_subgroups != 0;
  VkPipelineShaderStageCreateFlags flags = 0;
  if (interface_.needs_full_subgroups() && context_.features.Has("computeFullSubgroups")) {
    flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = requires_size ? &required : nullptr,
                .flags = flags,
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
  HONE_RETURN_IF_ERROR(At(
      name_, CheckArguments(arguments, map_, interface_.push_constants, context_.physical.limits)));
  return At(name_, CheckGroups(groups, context_.physical.info.limits));
}

inline VkDescriptorBufferInfo VulkanKernel::Socket::Describe(const BufferView& view) const {
  const uint64_t range = view.size + (view.slack & slack_mask);
  // A range cannot be empty, but one byte holds no element of any wider type.
  if (range == 0) [[unlikely]]
    return {BufferOf(view), 0, 1};
  return {BufferOf(view), view.offset, std::min(range, max_range)};
}

absl::Status VulkanKernel::BindNewSet(VkCommandBuffer commands,
                                      const Descriptor* descriptors) const {
  HONE_ASSIGN_OR_RETURN(VkDescriptorSet set, context_.descriptor_sets.Allocate(
                                                 commands, set_layout_.get(), map_.entries.size()));
  vkUpdateDescriptorSetWithTemplate(context_.device(), set, descriptors_.get(), descriptors);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1, &set, 0,
                          nullptr);
  return absl::OkStatus();
}

inline absl::Status VulkanKernel::Record(void* stream, const Dimensions& groups,
                                         const Descriptor* descriptors,
                                         const std::byte* push) const {
  auto* commands = static_cast<VkCommandBuffer>(stream);
  const LaunchFunctions& record = context_.launch;
  record.bind_pipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.get());
  if (descriptors_.get() != VK_NULL_HANDLE) {
    if (context_.pushes_descriptors()) [[likely]] {
      record.push_descriptors(commands, descriptors_.get(), layout_.get(), 0, descriptors);
    } else {
      HONE_RETURN_IF_ERROR(BindNewSet(commands, descriptors));
    }
  }
  if (interface_.push_bytes != 0) {
    record.push_constants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          interface_.push_bytes, push);
  }
  record.dispatch(commands, groups[0], groups[1], groups[2]);
  return absl::OkStatus();
}

absl::Status VulkanKernel::Enqueue(void* stream, const Dimensions& groups,
                                   std::span<const KernelArgument> arguments) const {
  if (!takes_only_buffers_) [[unlikely]]
    return EnqueueAnyKind(stream, groups, arguments);
  // NOLINTBEGIN(*-member-init): clearing these would cost more than the rest of the call.
  std::array<Descriptor, kMaxBindings> buffers;
  std::array<std::byte, kMaxPushBytes> push;  // No shader reads the padding between its members.
  // NOLINTEND(*-member-init)
  const Socket* socket = sockets_.data();
  const PushSlot* slot = push_slots_.data();
  Descriptor* buffer = buffers.data();
  uint32_t ordinal = 0;
  for (const KernelArgument& argument : arguments) {
    if (std::holds_alternative<BufferView>(argument)) {
      if (socket->ordinal != ordinal++) [[unlikely]]
        continue;
      const auto& view = std::get<BufferView>(argument);
      if (view.handle == nullptr || (view.offset & socket->misaligned_bits) != 0) [[unlikely]]
        break;
      buffer++->buffer = socket++->Describe(view);
    } else if (std::holds_alternative<Scalar>(argument) && slot->size != 0) {
      const PushSlot filled = *slot++;
      CopyScalar(std::get<Scalar>(argument), filled.size, &push[filled.offset]);
    }
  }
  if (socket->ordinal != kNoBinding || slot->size != 0) [[unlikely]]
    return Check(groups, arguments);
  return Record(stream, groups, buffers.data(), push.data());
}

bool VulkanKernel::Describe(size_t index, const KernelArgument& argument,
                            Descriptor& descriptor) const {
  if (argument.index() != static_cast<size_t>(ArgumentKind(map_.entries[index].binding))) {
    return false;
  }
  if (const auto* view = std::get_if<BufferView>(&argument)) {
    descriptor.buffer = sockets_[index].Describe(*view);
    return view->handle != nullptr && (view->offset & sockets_[index].misaligned_bits) == 0;
  }
  const auto sampler = [&](void* own) {
    return own != nullptr ? static_cast<VkSampler>(own) : samplers_[index].get();
  };
  if (const auto* image = std::get_if<ImageView>(&argument)) {
    descriptor.image = {
        sampler(image->sampler), static_cast<VkImageView>(image->handle),
        image->layout == 0 ? VK_IMAGE_LAYOUT_GENERAL : static_cast<VkImageLayout>(image->layout)};
    return image->handle != nullptr;
  }
  descriptor.image = {.sampler = sampler(std::get<Sampler>(argument).handle)};
  return true;
}

absl::Status VulkanKernel::EnqueueAnyKind(void* stream, const Dimensions& groups,
                                          std::span<const KernelArgument> arguments) const {
  std::array<Descriptor, kMaxBindings> descriptors{};
  std::array<std::byte, kMaxPushBytes> push{};
  const PushSlot* slot = push_slots_.data();
  size_t filled = 0;
  uint32_t ordinal = 0;
  for (size_t position = 0; position < arguments.size(); ++position) {
    const KernelArgument& argument = arguments[position];
    if (std::holds_alternative<LocalMemory>(argument)) continue;
    if (!std::holds_alternative<Scalar>(argument) && !map_.IsAddress(position)) {
      if (sockets_[filled].ordinal != ordinal++) continue;
      if (!Describe(filled, argument, descriptors[filled])) break;
      ++filled;
    } else if (slot->size != 0) {
      const auto* view = std::get_if<BufferView>(&argument);
      const auto* scalar = std::get_if<Scalar>(&argument);
      if (scalar == nullptr && (view == nullptr || view->handle == nullptr)) break;
      CopyScalar(scalar != nullptr ? *scalar : Scalar::Of(AddressOf(context_, *view)), slot->size,
                 &push[slot->offset]);
      ++slot;
    }
  }
  if (filled != map_.entries.size() || slot->size != 0) return Check(groups, arguments);
  return Record(stream, groups, descriptors.data(), push.data());
}

}  // namespace hone::vulkan
