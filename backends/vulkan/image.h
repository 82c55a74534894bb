#ifndef HONE_BACKENDS_VULKAN_IMAGE_H_
#define HONE_BACKENDS_VULKAN_IMAGE_H_

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/image_type.h"
#include "hone/backends/vulkan/argument_map.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/memory.h"

namespace hone::vulkan {

// An image that can be sampled, stored to and copied, as far as the device allows for its format.
// Between commands it is in the GENERAL layout.
class VulkanImage final : public Image {
 public:
  // The caller must then call Queue::RunFirstTransition.
  static absl::StatusOr<std::unique_ptr<VulkanImage>> Allocate(const Context& context,
                                                               const ImageType& type,
                                                               const Dimensions& extent);

  ImageView view() const override { return {view_.get(), extent_}; }
  uint64_t bytes() const override;

  void RecordTransition(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) const;
  void RecordCopy(VkCommandBuffer commands, const ImageCopyCommand& copy) const;

 private:
  VulkanImage(const Context& context, const ImageType& type, const Dimensions& extent);

  absl::Status CreateImage(const Context& context);
  absl::Status CreateView();
  VkImageSubresourceRange Whole() const { return {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers_}; }

  ImageType type_;
  Dimensions extent_;
  VkExtent3D layer_extent_{};
  uint32_t layers_ = 1;
  OwnedMemory memory_;
  Owned<VkImage, vkDestroyImage> image_;
  Owned<VkImageView, vkDestroyImageView> view_;
};

// That the device can store to this format, or filter it, if the binding does.
absl::Status CheckFormatUse(const Context& context, const ArgumentMap::Entry& entry);

using OwnedSampler = Owned<VkSampler, vkDestroySampler>;

// `gives_floats` tells the type of the border.
absl::Status CreateSampler(const SamplerState& state, bool gives_floats, OwnedSampler& sampler);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_IMAGE_H_
