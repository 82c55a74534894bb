#ifndef HONE_BACKENDS_VULKAN_BUFFER_H_
#define HONE_BACKENDS_VULKAN_BUFFER_H_

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/memory.h"

namespace hone::vulkan {

inline VkBuffer BufferOf(const BufferView& view) { return static_cast<VkBuffer>(view.handle); }

// The device needs the feature bufferDeviceAddress.
uint64_t AddressOf(const Context& context, const BufferView& view);

class VulkanBuffer final : public Buffer {
 public:
  static absl::StatusOr<std::unique_ptr<VulkanBuffer>> Allocate(const Context& context,
                                                                uint64_t bytes, MemoryPlace place);

  BufferView view() const override { return {.handle = buffer_.get(), .size = bytes_}; }

  // The bytes of a buffer on the host. They need no flushing.
  std::byte* mapped() const { return static_cast<std::byte*>(mapped_); }

 private:
  VulkanBuffer(const Context& context, uint64_t bytes)
      : memory_(context), buffer_(context), bytes_(bytes) {}

  OwnedMemory memory_;
  Owned<VkBuffer, vkDestroyBuffer> buffer_;
  uint64_t bytes_;
  void* mapped_ = nullptr;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_BUFFER_H_
