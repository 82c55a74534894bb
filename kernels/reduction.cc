#include "hone/kernels/reduction.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace hone {
namespace {

// Whether no size is negative, and their product is within the limit even without its zeros.
bool Fits(absl::Span<const int64_t> sizes) {
  int64_t product = 1;
  for (const int64_t size : sizes) {
    if (size < 0 || size > Reduction::kMaxElements) return false;
    product *= std::max<int64_t>(size, 1);
    if (product > Reduction::kMaxElements) return false;
  }
  return true;
}

absl::Status Misfit(absl::Span<const int64_t> sizes) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot reduce an array of ", absl::StrJoin(sizes, " by "),
                   ": sizes must not be negative, nor multiply to more than 2^30"));
}

}  // namespace

std::string_view OpName(ReduceOp op) {
  constexpr std::array kNames = {"sum", "mean", "product", "max", "min", "topk"};
  return kNames.at(static_cast<size_t>(op));
}

absl::StatusOr<AxisShape> AxisShape::Of(absl::Span<const int64_t> sizes, int axis) {
  const auto rank = static_cast<int>(sizes.size());
  if (axis < -rank || axis >= rank) {
    return absl::InvalidArgumentError(
        absl::StrCat("an array of ", rank, " dimensions has no axis ", axis));
  }
  if (!Fits(sizes)) return Misfit(sizes);
  if (axis < 0) axis += rank;
  AxisShape shape = {.length = sizes[axis]};
  for (const int64_t size : sizes.first(axis)) shape.outer *= size;
  for (const int64_t size : sizes.subspan(axis + 1)) shape.inner *= size;
  return shape;
}

absl::Status Reduction::Check() const {
  const auto refuse = [&](const auto&... cause) {
    return absl::InvalidArgumentError(absl::StrCat(OpName(op), ": ", cause...));
  };
  if (const std::array sizes = {shape.outer, shape.length, shape.inner}; !Fits(sizes)) {
    return Misfit(sizes);
  }
  if (type != ElementType::kFloat32 && type != ElementType::kFloat16 &&
      type != ElementType::kInt32) {
    return refuse("the type must be float32, float16 or int32, not ", TypeName(type));
  }
  if (with_indices && op < ReduceOp::kMax) return refuse("only max, min and topk have indices");
  if (op != ReduceOp::kTopK && k != 1) return refuse("only topk takes a k");
  if (k < 1 || k > kMaxK) return refuse("k must be from 1 to ", kMaxK, ", not ", k);
  if (op == ReduceOp::kTopK && k > shape.length) {
    return refuse("k is ", k, ", but the axis has only ", shape.length, " elements");
  }
  if (shape.length == 0 && op != ReduceOp::kSum && op != ReduceOp::kProduct) {
    return refuse("the axis has no elements, so there is no result");
  }
  return absl::OkStatus();
}

ReduceDimAutotuneKey Reduction::Key() const {
  const std::string element(TypeName(type));
  const std::string accumulator(TypeName(IsFloat(type) ? ElementType::kFloat32 : type));
  return {k, ReduceAutotuneKey(element, element, accumulator, shape.inner == 1, shape.length,
                               shape.vectors())};
}

}  // namespace hone
