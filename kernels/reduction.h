#ifndef HONE_KERNELS_REDUCTION_H_
#define HONE_KERNELS_REDUCTION_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hone/keys/reduce_key.h"
#include "hone/problem/element_type.h"

namespace hone {

enum class ReduceOp : uint8_t { kSum, kMean, kProduct, kMax, kMin, kTopK };

// "sum", ..., "topk"
std::string_view OpName(ReduceOp op);

// A row-major array as a reduction sees it: the axis, and all that lies before and after it.
struct AxisShape {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;

  // A negative `axis` counts from the end.
  static absl::StatusOr<AxisShape> Of(absl::Span<const int64_t> sizes, int axis);

  int64_t vectors() const { return outer * inner; }
};

// Turns an outer by length by inner array into an outer by k by inner one, of the same type.
struct Reduction {
  static constexpr int64_t kMaxK = 64;
  static constexpr int64_t kMaxElements = int64_t{1} << 30;

  ReduceOp op = ReduceOp::kSum;
  AxisShape shape;
  ElementType type = ElementType::kFloat32;  // Or kFloat16 or kInt32.
  int64_t k = 1;                             // More only for kTopK.
  bool with_indices = false;                 // For kMax, kMin and kTopK. They are int32.

  // kInvalidArgument for what has no result, such as the greatest of no elements.
  absl::Status Check() const;

  // Each operation has a tuner for values alone, and one for values with indices. Calls to one
  // tuner share a decision if their keys are equal, and only then.
  ReduceDimAutotuneKey Key() const;
};

}  // namespace hone

#endif  // HONE_KERNELS_REDUCTION_H_
