#include "hone/backends/vulkan/buffer.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/result.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

// Vulkan lists memory types so that the first that will do is the fastest.
std::optional<uint32_t> FirstType(const VkPhysicalDeviceMemoryProperties& memory,
                                  const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) {
  for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
    const VkMemoryType& type = memory.memoryTypes[i];
    if ((needs.memoryTypeBits & (1U << i)) != 0 && (type.propertyFlags & flags) == flags &&
        needs.size <= memory.memoryHeaps[type.heapIndex].size) {
      return i;
    }
  }
  return std::nullopt;
}

std::optional<uint32_t> TypeFor(VulkanBuffer::Place place,
                                const VkPhysicalDeviceMemoryProperties& memory,
                                const VkMemoryRequirements& needs) {
  if (place == VulkanBuffer::Place::kDevice) {
    return FirstType(memory, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  }
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  // The host reads uncached memory many times more slowly.
  const std::optional<uint32_t> cached =
      FirstType(memory, needs, kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  return cached.has_value() ? cached : FirstType(memory, needs, kMappable);
}

}  // namespace

absl::StatusOr<std::unique_ptr<VulkanBuffer>> VulkanBuffer::Allocate(const Context& context,
                                                                     uint64_t bytes, Place place) {
  const std::string action = absl::StrCat("allocating ", bytes, " bytes");
  const auto too_large = [&action] {
    return absl::ResourceExhaustedError(
        absl::StrCat(action, " failed: the device has no buffer that large"));
  };
  if (bytes > context.physical.max_allocation_bytes) return too_large();

  std::unique_ptr<VulkanBuffer> buffer(new VulkanBuffer(context, bytes));
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = std::max<uint64_t>(bytes, 1),
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  HONE_RETURN_IF_ERROR(ToStatus(buffer->buffer_.Create(vkCreateBuffer, info), action));

  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(context.device(), buffer->buffer_.get(), &needs);
  const std::optional<uint32_t> type = TypeFor(place, context.physical.memory, needs);
  if (!type.has_value()) return too_large();
  const VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                        .allocationSize = needs.size,
                                        .memoryTypeIndex = *type};
  HONE_RETURN_IF_ERROR(ToStatus(buffer->memory_.Create(vkAllocateMemory, allocation), action));
  VkDeviceMemory memory = buffer->memory_.get();
  HONE_RETURN_IF_ERROR(
      ToStatus(vkBindBufferMemory(context.device(), buffer->buffer_.get(), memory, 0), action));
  if (place == Place::kHost) {
    HONE_RETURN_IF_ERROR(ToStatus(
        vkMapMemory(context.device(), memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped_), action));
  }
  return buffer;
}

}  // namespace hone::vulkan
