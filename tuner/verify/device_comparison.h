#ifndef HONE_TUNER_VERIFY_DEVICE_COMPARISON_H_
#define HONE_TUNER_VERIFY_DEVICE_COMPARISON_H_

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/problem/element_type.h"
#include "hone/tuner/verify/guarded_buffer.h"
#include "hone/tuner/verify/tolerance.h"

namespace hone {

// Compares buffers on the device, which is hundreds of times quicker than fetching them. It only
// ever clears a buffer: the host judges whatever it doubts.
class DeviceComparison {
 public:
  struct Pair {
    const GuardedBuffer* actual;
    const GuardedBuffer* wanted;
    const GuardedBuffer* before;  // Read only for Bounds::update.
    ElementType type;
    Bounds bounds;
  };

  static absl::StatusOr<std::unique_ptr<DeviceComparison>> Create(Device& device);

  // For each pair, whether it is surely within its bounds and has the same guards.
  absl::StatusOr<std::vector<bool>> Clear(std::span<const Pair> pairs);

 private:
  DeviceComparison(Device& device, std::unique_ptr<Kernel> kernel)
      : device_(device), kernel_(std::move(kernel)) {}

  Device& device_;
  std::unique_ptr<Kernel> kernel_;
  std::unique_ptr<Buffer> doubts_;
};

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_DEVICE_COMPARISON_H_
