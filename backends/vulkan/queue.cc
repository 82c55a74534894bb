#include "hone/backends/vulkan/queue.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/checks.h"
#include "hone/backends/device.h"
#include "hone/backends/device_health.h"
#include "hone/backends/vulkan/buffer.h"
#include "hone/backends/vulkan/kernel.h"
#include "hone/backends/vulkan/result.h"
#include "hone/backends/vulkan/timestamps.h"
#include "hone/util/awake_clock.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

// Writes commands into a command buffer, each after the one before has ended.
class Recorder {
 public:
  Recorder(VkCommandBuffer buffer, VkQueryPool queries) : buffer_(buffer), queries_(queries) {}

  // lavapipe generates a pipeline's code at its first dispatch, even one of no groups.
  absl::Status GenerateCode(std::span<const Command> commands) {
    absl::flat_hash_set<const Kernel*> seen;
    for (const Command& command : commands) {
      const auto* launch = std::get_if<LaunchCommand>(&command);
      if (launch == nullptr || !seen.insert(launch->kernel).second) continue;
      HONE_RETURN_IF_ERROR((*this)(LaunchCommand{launch->kernel, {0, 0, 0}, launch->arguments}));
    }
    return absl::OkStatus();
  }

  absl::Status operator()(const LaunchCommand& launch) {
    if (dynamic_cast<const VulkanKernel*>(launch.kernel) == nullptr) {
      return absl::InvalidArgumentError("the kernel is not Vulkan's");
    }
    BeginWork();
    return launch.kernel->Enqueue(buffer_, launch.groups, launch.arguments);
  }

  absl::Status operator()(const CopyCommand& copy) {
    if (copy.from.size == 0) return absl::OkStatus();
    BeginWork();
    const VkBufferCopy region{copy.from.offset, copy.to.offset, copy.from.size};
    vkCmdCopyBuffer(buffer_, BufferOf(copy.from), BufferOf(copy.to), 1, &region);
    return absl::OkStatus();
  }

  absl::Status operator()(const ImageCopyCommand& copy) {
    const auto* image = dynamic_cast<const VulkanImage*>(copy.image);
    if (image == nullptr) return absl::InvalidArgumentError("the image is not Vulkan's");
    BeginWork();
    image->RecordCopy(buffer_, copy);
    return absl::OkStatus();
  }

  absl::Status operator()(const FillCommand& fill) {
    if (fill.buffer.size == 0) return absl::OkStatus();
    BeginWork();
    vkCmdFillBuffer(buffer_, BufferOf(fill.buffer), fill.buffer.offset, fill.buffer.size,
                    fill.pattern);
    return absl::OkStatus();
  }

  // The barrier comes first, so that the timer counts nothing that earlier work leaves to do.
  absl::Status operator()(StartTimer /*unused*/) {
    AwaitEarlierWork();
    return WriteTimestamp();
  }

  absl::Status operator()(StopTimer /*unused*/) { return WriteTimestamp(); }

  // Also orders what the queue gets later, and the host's reads.
  void Finish() { Barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT); }

 private:
  void Barrier(VkPipelineStageFlags before) {
    const VkMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(buffer_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, before, 0, 1, &barrier, 0,
                         nullptr, 0, nullptr);
  }

  void AwaitEarlierWork() {
    if (std::exchange(busy_, false)) Barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  }

  void BeginWork() {
    AwaitEarlierWork();
    busy_ = true;
  }

  absl::Status WriteTimestamp() {
    vkCmdWriteTimestamp(buffer_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_, next_query_++);
    return absl::OkStatus();
  }

  VkCommandBuffer buffer_;
  VkQueryPool queries_;
  uint32_t next_query_ = 0;
  bool busy_ = true;  // At first, with whatever an application submitted.
};

}  // namespace

absl::StatusOr<std::vector<absl::Duration>> Queue::Run(std::span<const Command> commands,
                                                       absl::Duration timeout) {
  HONE_RETURN_IF_ERROR(context_.health.Check());
  HONE_RETURN_IF_ERROR(CheckCommands(commands));
  const auto timestamps = static_cast<uint32_t>(2 * std::ranges::count_if(commands, [](auto& c) {
                                                  return std::holds_alternative<StartTimer>(c);
                                                }));
  HONE_RETURN_IF_ERROR(Prepare(timestamps));
  HONE_RETURN_IF_ERROR(Record(commands, timestamps));
  HONE_RETURN_IF_ERROR(context_.health.Note(SubmitAndWait(timeout)));
  return ReadTimers(timestamps);
}

absl::Status Queue::RunFirstTransition(const VulkanImage& image) {
  HONE_RETURN_IF_ERROR(Prepare(/*timestamps=*/0));
  HONE_RETURN_IF_ERROR(Begin());
  image.RecordTransition(commands_, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  HONE_RETURN_IF_ERROR(ToStatus(vkEndCommandBuffer(commands_), "recording"));
  return context_.health.Note(SubmitAndWait(kTransferTimeout));
}

uint32_t Queue::timestamp_bits() const {
  return context_.physical.queue_families[context_.handles.queue_family].timestampValidBits;
}

absl::Status Queue::Prepare(uint32_t timestamps) {
  if (commands_ == VK_NULL_HANDLE) {
    const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    HONE_RETURN_IF_ERROR(ToStatus(fence_.Create(vkCreateFence, fence), "creating a fence"));
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = context_.handles.queue_family};
    HONE_RETURN_IF_ERROR(
        ToStatus(pool_.Create(vkCreateCommandPool, pool), "creating a command pool"));
    const VkCommandBufferAllocateInfo buffer{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool_.get(),
        .commandBufferCount = 1};
    HONE_RETURN_IF_ERROR(ToStatus(vkAllocateCommandBuffers(context_.device(), &buffer, &commands_),
                                  "creating a command buffer"));
  }
  HONE_RETURN_IF_ERROR(
      ToStatus(vkResetCommandPool(context_.device(), pool_.get(), 0), "resetting a command pool"));
  context_.descriptor_sets.Release(commands_);
  if (timestamps <= query_capacity_) return absl::OkStatus();
  if (timestamp_bits() == 0) {
    return absl::FailedPreconditionError("the device's queue has no timestamps to time with");
  }
  constexpr uint32_t kFewestQueries = 256;
  const VkQueryPoolCreateInfo queries{
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .queryType = VK_QUERY_TYPE_TIMESTAMP,
      .queryCount = std::bit_ceil(std::max(timestamps, kFewestQueries))};
  query_capacity_ = 0;
  HONE_RETURN_IF_ERROR(ToStatus(queries_.Create(vkCreateQueryPool, queries), "creating timers"));
  query_capacity_ = queries.queryCount;
  return absl::OkStatus();
}

absl::Status Queue::Begin() {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  return ToStatus(vkBeginCommandBuffer(commands_, &begin), "recording");
}

absl::Status Queue::Record(std::span<const Command> commands, uint32_t timestamps) {
  HONE_RETURN_IF_ERROR(Begin());
  Recorder recorder(commands_, queries_.get());
  if (timestamps != 0) {
    vkCmdResetQueryPool(commands_, queries_.get(), 0, timestamps);
    HONE_RETURN_IF_ERROR(recorder.GenerateCode(commands));
  }
  for (const Command& command : commands) HONE_RETURN_IF_ERROR(std::visit(recorder, command));
  recorder.Finish();
  return ToStatus(vkEndCommandBuffer(commands_), "recording");
}

absl::Status Queue::SubmitAndWait(absl::Duration timeout) {
  VkFence fence = fence_.get();
  HONE_RETURN_IF_ERROR(ToStatus(vkResetFences(context_.device(), 1, &fence), "resetting a fence"));
  {
    std::unique_lock<std::mutex> lock;
    if (std::mutex* mutex = context_.handles.queue_mutex) lock = std::unique_lock(*mutex);
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands_};
    HONE_RETURN_IF_ERROR(
        ToStatus(vkQueueSubmit(context_.handles.queue, 1, &submit, fence), "submitting"));
  }
  AwakeClock clock;
  VkResult result = VK_TIMEOUT;
  absl::Duration left = std::max(timeout, absl::ZeroDuration());
  do {
    const absl::Duration wait = std::min(left, AwakeClock::kReadingInterval);
    result = vkWaitForFences(context_.device(), 1, &fence, VK_TRUE, absl::ToInt64Nanoseconds(wait));
    left = timeout - clock.Elapsed();
  } while (result == VK_TIMEOUT && left > absl::ZeroDuration());
  return result == VK_TIMEOUT ? TimedOut(timeout) : ToStatus(result, "running");
}

absl::StatusOr<std::vector<absl::Duration>> Queue::ReadTimers(uint32_t timestamps) {
  std::vector<absl::Duration> times;
  if (timestamps == 0) return times;
  std::vector<uint64_t> ticks(timestamps);
  const VkResult result = vkGetQueryPoolResults(
      context_.device(), queries_.get(), 0, timestamps, std::span(ticks).size_bytes(), ticks.data(),
      sizeof(uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  HONE_RETURN_IF_ERROR(context_.health.Note(ToStatus(result, "reading the timers")));
  for (size_t i = 0; i < ticks.size(); i += 2) {
    times.push_back(
        Elapsed(ticks[i], ticks[i + 1], timestamp_bits(), context_.physical.info.timer_tick_ns));
  }
  return times;
}

}  // namespace hone::vulkan
