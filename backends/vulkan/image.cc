#include "hone/backends/vulkan/image.h"

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/backends/checks.h"
#include "hone/backends/vulkan/buffer.h"
#include "hone/backends/vulkan/result.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

constexpr std::string_view kAction = "allocating an image";

VkFormat FormatOf(const ImageFormat& format) {
  // In the order of ChannelType, with 1, 2 and 4 channels.
  constexpr auto kFormats = std::to_array<std::array<VkFormat, 3>>({
      {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8B8A8_UNORM},
      {VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16B16A16_UNORM},
      {VK_FORMAT_R8_SNORM, VK_FORMAT_R8G8_SNORM, VK_FORMAT_R8G8B8A8_SNORM},
      {VK_FORMAT_R16_SNORM, VK_FORMAT_R16G16_SNORM, VK_FORMAT_R16G16B16A16_SNORM},
      {VK_FORMAT_R8_UINT, VK_FORMAT_R8G8_UINT, VK_FORMAT_R8G8B8A8_UINT},
      {VK_FORMAT_R16_UINT, VK_FORMAT_R16G16_UINT, VK_FORMAT_R16G16B16A16_UINT},
      {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32A32_UINT},
      {VK_FORMAT_R8_SINT, VK_FORMAT_R8G8_SINT, VK_FORMAT_R8G8B8A8_SINT},
      {VK_FORMAT_R16_SINT, VK_FORMAT_R16G16_SINT, VK_FORMAT_R16G16B16A16_SINT},
      {VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32A32_SINT},
      {VK_FORMAT_R16_SFLOAT, VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT},
      {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT},
  });
  return kFormats[static_cast<size_t>(format.channel)][format.channels / 2];
}

bool Supports(VkPhysicalDevice device, VkFormat format, VkFormatFeatureFlags feature) {
  VkFormatProperties properties;
  vkGetPhysicalDeviceFormatProperties(device, format, &properties);
  return (properties.optimalTilingFeatures & feature) != 0;
}

VkImageUsageFlags UsageOf(VkPhysicalDevice device, VkFormat format) {
  VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                            VK_IMAGE_USAGE_SAMPLED_BIT;
  if (Supports(device, format, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)) {
    usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  }
  return usage;
}

}  // namespace

absl::StatusOr<std::unique_ptr<VulkanImage>> VulkanImage::Allocate(const Context& context,
                                                                   const ImageType& type,
                                                                   const Dimensions& extent) {
  std::unique_ptr<VulkanImage> image(new VulkanImage(context, type, extent));
  HONE_RETURN_IF_ERROR(image->CreateImage(context));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(context.device(), image->image_.get(), &needs);
  HONE_RETURN_IF_ERROR(
      AllocateMemory(context, needs, MemoryPlace::kDevice, kAction, image->memory_));
  HONE_RETURN_IF_ERROR(ToStatus(
      vkBindImageMemory(context.device(), image->image_.get(), image->memory_.get(), 0), kAction));
  HONE_RETURN_IF_ERROR(image->CreateView());
  return image;
}

VulkanImage::VulkanImage(const Context& context, const ImageType& type, const Dimensions& extent)
    : type_(type), extent_(extent), memory_(context), image_(context), view_(context) {
  Dimensions layer = extent;
  if (type.shape.is_array) layers_ = std::exchange(layer.at(type.shape.dimensions), 1);
  layer_extent_ = {layer[0], layer[1], layer[2]};
}

uint64_t VulkanImage::bytes() const { return Product(extent_) * type_.format.texel_bytes(); }

absl::Status VulkanImage::CreateImage(const Context& context) {
  const VkFormat format = FormatOf(type_.format);
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = static_cast<VkImageType>(type_.shape.dimensions - 1),
                               .format = format,
                               .extent = layer_extent_,
                               .mipLevels = 1,
                               .arrayLayers = layers_,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .tiling = VK_IMAGE_TILING_OPTIMAL,
                               .usage = UsageOf(context.physical.handle, format)};
  VkImageFormatProperties most;
  if (vkGetPhysicalDeviceImageFormatProperties(context.physical.handle, format, info.imageType,
                                               info.tiling, info.usage, 0, &most) != VK_SUCCESS) {
    return NoSuchImage(type_);
  }
  HONE_RETURN_IF_ERROR(CheckExtent(
      type_, extent_, {most.maxExtent.width, most.maxExtent.height, most.maxExtent.depth},
      most.maxArrayLayers));
  if (bytes() > context.physical.max_allocation_bytes) return TooLargeToAllocate(kAction);
  return ToStatus(image_.Create(vkCreateImage, info), kAction);
}

absl::Status VulkanImage::CreateView() {
  const auto [dimensions, is_array] = type_.shape;
  const VkImageViewType first = is_array ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
  const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = image_.get(),
                                   .viewType = static_cast<VkImageViewType>(first + dimensions - 1),
                                   .format = FormatOf(type_.format),
                                   .subresourceRange = Whole()};
  return ToStatus(view_.Create(vkCreateImageView, info), kAction);
}

void VulkanImage::RecordTransition(VkCommandBuffer commands, VkImageLayout from,
                                   VkImageLayout to) const {
  const VkImageMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .oldLayout = from,
      .newLayout = to,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = image_.get(),
      .subresourceRange = Whole()};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

void VulkanImage::RecordCopy(VkCommandBuffer commands, const ImageCopyCommand& copy) const {
  const VkBufferImageCopy region{.bufferOffset = copy.buffer.offset,
                                 .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, layers_},
                                 .imageExtent = layer_extent_};
  const bool to_image = copy.direction == ImageCopyCommand::Direction::kToImage;
  const VkImageLayout layout =
      to_image ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  RecordTransition(commands, VK_IMAGE_LAYOUT_GENERAL, layout);
  if (to_image) {
    vkCmdCopyBufferToImage(commands, BufferOf(copy.buffer), image_.get(), layout, 1, &region);
  } else {
    vkCmdCopyImageToBuffer(commands, image_.get(), layout, BufferOf(copy.buffer), 1, &region);
  }
  RecordTransition(commands, layout, VK_IMAGE_LAYOUT_GENERAL);
}

absl::Status CheckFormatUse(const Context& context, const ArgumentMap::Entry& entry) {
  const bool stores = entry.binding.kind == Binding::Kind::kStorageImage;
  const bool filters = entry.binding.kind == Binding::Kind::kCombinedImageSampler &&
                       entry.sampler.filter == SamplerState::Filter::kLinear;
  if ((!stores && !filters) ||
      Supports(context.physical.handle, FormatOf(entry.format),
               stores ? VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT
                      : VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT)) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat(
      PlaceText(entry.binding), ": the device has no ", stores ? "storage images" : "linear filter",
      " for the format ", FormatName(entry.format)));
}

absl::Status CreateSampler(const SamplerState& state, bool gives_floats, OwnedSampler& sampler) {
  // In the order of SamplerState::Address.
  constexpr std::array kModes = {
      VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
      VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
  const VkSamplerAddressMode mode = kModes[static_cast<size_t>(state.address)];
  const VkFilter filter =
      state.filter == SamplerState::Filter::kLinear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = filter,
                                 .minFilter = filter,
                                 .addressModeU = mode,
                                 .addressModeV = mode,
                                 .addressModeW = mode,
                                 .borderColor = gives_floats
                                                    ? VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK
                                                    : VK_BORDER_COLOR_INT_TRANSPARENT_BLACK,
                                 .unnormalizedCoordinates = state.normalized ? VK_FALSE : VK_TRUE};
  return ToStatus(sampler.Create(vkCreateSampler, info), "creating a sampler");
}

}  // namespace hone::vulkan
