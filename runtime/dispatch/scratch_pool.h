#ifndef HONE_RUNTIME_DISPATCH_SCRATCH_POOL_H_
#define HONE_RUNTIME_DISPATCH_SCRATCH_POOL_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/runtime/lookup/word_table.h"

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
  // Nothing tells when a stream has gone, so a limit stands between that and a leak.
  static constexpr size_t kMostLanes = 256;

  absl::StatusOr<ScratchLane*> LaneOf(const void* owner);
  // Frees the lane, which nothing may be using.
  void Release(const void* owner);

 private:
  WordTable at_hand_{1, 1, kMostLanes};
  std::mutex mutex_;
  std::map<const void*, ScratchLane> lanes_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_DISPATCH_SCRATCH_POOL_H_
