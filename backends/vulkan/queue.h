#ifndef HONE_BACKENDS_VULKAN_QUEUE_H_
#define HONE_BACKENDS_VULKAN_QUEUE_H_

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/image.h"

namespace hone::vulkan {

// A transfer may have to wait for an application's earlier work.
inline constexpr absl::Duration kTransferTimeout = absl::Minutes(10);

// Runs commands as one submission, and times them.
class Queue {
 public:
  explicit Queue(Context& context)
      : context_(context), pool_(context), fence_(context), queries_(context) {}

  // As Device::Run.
  absl::StatusOr<std::vector<absl::Duration>> Run(std::span<const Command> commands,
                                                  absl::Duration timeout);

  absl::Status RunFirstTransition(const VulkanImage& image);

 private:
  // Creates what is still missing, so that a device that only compiles pays for none of it.
  absl::Status Prepare(uint32_t timestamps);
  absl::Status Begin();
  absl::Status Record(std::span<const Command> commands, uint32_t timestamps);
  absl::Status SubmitAndWait(absl::Duration timeout);
  absl::StatusOr<std::vector<absl::Duration>> ReadTimers(uint32_t timestamps);
  uint32_t timestamp_bits() const;

  Context& context_;
  Owned<VkCommandPool, vkDestroyCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  Owned<VkFence, vkDestroyFence> fence_;
  Owned<VkQueryPool, vkDestroyQueryPool> queries_;
  uint32_t query_capacity_ = 0;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_QUEUE_H_
