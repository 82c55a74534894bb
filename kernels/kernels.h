#ifndef HONE_KERNELS_KERNELS_H_
#define HONE_KERNELS_KERNELS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/kernels/reduction.h"  // IWYU pragma: export
#include "hone/runtime/dispatch_options.h"
#include "hone/runtime/dispatcher.h"
#include "hone/space/value.h"

namespace hone {

// C = A B in float32. A is m by k and B is k by n, and all three are row-major.
struct GemmShape {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
};

// The result is height by width, the weights are size by size, and the image is size - 1 larger
// than the result each way. All are float32.
struct ConvolutionShape {
  int64_t height = 0;
  int64_t width = 0;
  int64_t size = 1;
};

// The built-in kernels on one device, each behind a Dispatcher. Thread-safe. An input with no
// elements may be an empty BufferView.
class Kernels {
 public:
  // `device` must outlive this. The `shape` and `arguments` of `options` are not used. Without a
  // limit in `options.tuning`, a reduction's search on Vulkan gets one second.
  explicit Kernels(Device& device, DispatchOptions options = {})
      : device_(device), options_(std::move(options)) {}

  // `indices` is given if, and only if, the reduction is `with_indices`.
  absl::Status Reduce(Stream stream, const Reduction& reduction, BufferView elements,
                      BufferView values, BufferView indices = {});
  absl::Status Gemm(Stream stream, GemmShape shape, BufferView a, BufferView b, BufferView c);
  absl::Status Convolve(Stream stream, ConvolutionShape shape, BufferView image, BufferView weights,
                        BufferView result);

  // Does all that a first call would, such as tuning, but launches nothing. Returns the
  // configuration.
  absl::StatusOr<Bindings> Prepare(const Reduction& reduction);
  absl::StatusOr<Bindings> Prepare(GemmShape shape);
  absl::StatusOr<Bindings> Prepare(ConvolutionShape shape);

  // As the Dispatcher's.
  void WaitForTuning();
  void ReleaseScratch(Stream stream);
  void ReleaseKernels();

 private:
  // A dispatcher that is created at its first use.
  struct Slot {
    std::once_flag once;
    absl::StatusOr<Dispatcher*> dispatcher;
  };
  static constexpr size_t kOps = static_cast<size_t>(ReduceOp::kTopK) + 1;
  static constexpr size_t kTypes = static_cast<size_t>(ElementType::kFloat64) + 1;

  const absl::StatusOr<Dispatcher*>& Reducer(const Reduction& reduction);
  const absl::StatusOr<Dispatcher*>& Multiplier();
  const absl::StatusOr<Dispatcher*>& Convolver();
  absl::StatusOr<Dispatcher*> Create(std::string_view name, const Bindings& fixed_shape,
                                     DispatchOptions options);
  std::vector<Dispatcher*> Created();

  Device& device_;
  const DispatchOptions options_;
  std::array<std::array<std::array<Slot, 2>, kTypes>, kOps> reducers_;
  Slot multiplier_;
  Slot convolver_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Dispatcher>> created_;
};

}  // namespace hone

#endif  // HONE_KERNELS_KERNELS_H_
