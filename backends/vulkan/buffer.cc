#include "hone/backends/vulkan/buffer.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/result.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
absl::StatusOr<std::unique_ptr<VulkanBuffer>> VulkanBuffer::Allocate(const Context& context,
                                                                     uint64_t bytes,
                                                                     MemoryPlace place) {
  const std::string action = absl::StrCat("allocating ", bytes, " bytes");
  if (bytes > context.physical.max_allocation_bytes) return TooLargeToAllocate(action);

  std::unique_ptr<VulkanBuffer> buffer(new VulkanBuffer(context, bytes));
  VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = std::max<uint64_t>(bytes, 1),
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (context.features.Has("bufferDeviceAddress")) {
    info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  }
  HONE_RETURN_IF_ERROR(ToStatus(buffer->buffer_.Create(vkCreateBuffer, info), action));

  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(context.device(), buffer->buffer_.get(), &needs);
  HONE_RETURN_IF_ERROR(AllocateMemory(context, needs, place, action, buffer->memory_));
  VkDeviceMemory memory = buffer->memory_.get();
  HONE_RETURN_IF_ERROR(
      ToStatus(vkBindBufferMemory(context.device(), buffer->buffer_.get(), memory, 0), action));
  if (place == MemoryPlace::kHost) {
    HONE_RETURN_IF_ERROR(ToStatus(
        vkMapMemory(context.device(), memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped_), action));
  }
  return buffer;
}

uint64_t AddressOf(const Context& context, const BufferView& view) {
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = BufferOf(view)};
  return vkGetBufferDeviceAddress(context.device(), &info) + view.offset;
}

}  // namespace hone::vulkan
