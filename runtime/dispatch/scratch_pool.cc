#include "hone/runtime/dispatch/scratch_pool.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace hone {

absl::StatusOr<BufferView> ScratchLane::Reserve(Device& device, size_t position, uint64_t bytes) {
  if (position >= views_.size()) views_.resize(position + 1);
  BufferView& view = views_[position];
  if (view.handle == nullptr || view.size < bytes) {
    const uint64_t ample = std::max(kViewAlignment, std::bit_ceil(bytes));
    absl::StatusOr<std::unique_ptr<Buffer>> buffer =
        device.Allocate(std::max(bytes, std::min(ample, device.info().limits.max_buffer_bytes)));
    if (!buffer.ok()) buffer = device.Allocate(bytes);
    if (!buffer.ok()) return buffer.status();
    view = buffers_.emplace_back(*std::move(buffer))->view();
  }
  return view.Slice(0, bytes);
}

absl::StatusOr<ScratchLane*> ScratchPool::LaneOf(const void* owner) {
  const auto key = std::bit_cast<int64_t>(owner);
  uint64_t lane = 0;
  if (!at_hand_.Find({&key, 1}, {&lane, 1})) {
    const std::scoped_lock lock(mutex_);
    if (lanes_.size() == kMostLanes && !lanes_.contains(owner)) {
      return absl::ResourceExhaustedError(absl::StrCat(
          kMostLanes, " streams hold scratch buffers already; call ReleaseScratch for those that ",
          "have ended, or let command buffers share theirs with Stream(commands, queue)"));
    }
    lane = WordOf(&lanes_[owner]);
    at_hand_.Put({&key, 1}, {&lane, 1});
  }
  return PointerIn<ScratchLane>(lane);
}

void ScratchPool::Release(const void* owner) {
  const std::scoped_lock lock(mutex_);
  const auto found = lanes_.find(owner);
  if (found == lanes_.end()) return;
  at_hand_.ForgetIf([&](auto value) { return value[0] == WordOf(&found->second); });
  lanes_.erase(found);
}

}  // namespace hone
