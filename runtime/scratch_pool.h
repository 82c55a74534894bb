#ifndef HONE_RUNTIME_SCRATCH_POOL_H_
#define HONE_RUNTIME_SCRATCH_POOL_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/runtime/word_table.h"

namespace hone {

// The scratch buffers of calls that run one after another.
class ScratchLane {
 public:
  // Held while a call enqueues, so that threads on one queue do not interleave their launches.
  std::mutex& mutex() { return mutex_; }

  // Memory for the problem's argument at `position`.
  absl::StatusOr<BufferView> Reserve(Device& device, size_t position, uint64_t bytes);

 private:
  std::mutex mutex_;
  std::vector<BufferView> views_;
  // Outgrown ones too, which may be in flight. Sizes double, so those take less than the rest.
  std::vector<std::unique_ptr<Buffer>> buffers_;
};

// A lane for each stream or queue. Thread-safe.
class ScratchPool {
 public:
  ScratchLane& LaneOf(const void* owner);
  // Frees the lane, which nothing may be using.
  void Release(const void* owner);

 private:
  static constexpr size_t kLanesAtHand = 1024;

  WordTable at_hand_{1, 1, kLanesAtHand};
  std::mutex mutex_;
  std::map<const void*, ScratchLane> lanes_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_SCRATCH_POOL_H_
