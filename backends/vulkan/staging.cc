#include "hone/backends/vulkan/staging.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "absl/status/status.h"
#include "hone/backends/checks.h"
#include "hone/backends/device.h"
#include "hone/backends/vulkan/buffer.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

// Large enough to hide a submission's cost, and small enough to pin quickly and stay in cache.
constexpr uint64_t kPieceBytes = uint64_t{8} << 20;

}  // namespace

absl::Status Staging::Write(std::span<const std::byte> from, const BufferView& to) {
  for (uint64_t done = 0; done < from.size(); done += kPieceBytes) {
    HONE_RETURN_IF_ERROR(Prepare(to, from.size()));
    const uint64_t bytes = std::min(kPieceBytes, from.size() - done);
    std::memcpy(buffer_->mapped(), &from[done], bytes);
    HONE_RETURN_IF_ERROR(Copy(buffer_->view().Slice(0, bytes), to.Slice(done, bytes)));
  }
  return absl::OkStatus();
}

absl::Status Staging::Read(const BufferView& from, std::span<std::byte> to) {
  for (uint64_t done = 0; done < to.size(); done += kPieceBytes) {
    HONE_RETURN_IF_ERROR(Prepare(from, to.size()));
    const uint64_t bytes = std::min(kPieceBytes, to.size() - done);
    HONE_RETURN_IF_ERROR(Copy(from.Slice(done, bytes), buffer_->view()));
    std::memcpy(&to[done], buffer_->mapped(), bytes);
  }
  return absl::OkStatus();
}

absl::Status Staging::Prepare(const BufferView& view, uint64_t bytes) {
  HONE_RETURN_IF_ERROR(context_.health.Check());
  HONE_RETURN_IF_ERROR(CheckTransfer(view, bytes));
  if (buffer_ != nullptr) return absl::OkStatus();
  HONE_ASSIGN_OR_RETURN(buffer_, VulkanBuffer::Allocate(context_, kPieceBytes, MemoryPlace::kHost));
  return absl::OkStatus();
}

absl::Status Staging::Copy(const BufferView& from, const BufferView& to) {
  const Command copy = CopyCommand{from, to};
  return queue_.Run({&copy, 1}, kTransferTimeout).status();
}

}  // namespace hone::vulkan
