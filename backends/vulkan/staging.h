#ifndef HONE_BACKENDS_VULKAN_STAGING_H_
#define HONE_BACKENDS_VULKAN_STAGING_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "hone/backends/device.h"
#include "hone/backends/vulkan/buffer.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/queue.h"

namespace hone::vulkan {

// Moves bytes between the host and the device, in pieces, through one mapped buffer.
class Staging {
 public:
  Staging(const Context& context, Queue& queue) : context_(context), queue_(queue) {}

  absl::Status Write(std::span<const std::byte> from, const BufferView& to);
  absl::Status Read(const BufferView& from, std::span<std::byte> to);

 private:
  absl::Status Prepare(const BufferView& view, uint64_t bytes);
  absl::Status Copy(const BufferView& from, const BufferView& to);

  const Context& context_;
  Queue& queue_;
  std::unique_ptr<VulkanBuffer> buffer_;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_STAGING_H_
