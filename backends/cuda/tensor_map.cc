#include "hone/backends/cuda/tensor_map.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "absl/numeric/int128.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace hone::cuda {
namespace {

constexpr size_t kMostAxes = 5;
constexpr uint64_t kLongestBox = 256;
constexpr uint64_t kRowAlignment = 16;
// In the order of CUtensorMapSwizzle.
constexpr std::array<uint32_t, 4> kSwizzleBytes = {0, 32, 64, 128};

// The type matters only to copies that reduce, so others go by their size.
CUtensorMapDataType DataTypeOf(ElementType type) {
  switch (type) {
    case ElementType::kInt32:
      return CU_TENSOR_MAP_DATA_TYPE_INT32;
    case ElementType::kUint32:
      return CU_TENSOR_MAP_DATA_TYPE_UINT32;
    case ElementType::kInt64:
      return CU_TENSOR_MAP_DATA_TYPE_INT64;
    case ElementType::kUint64:
      return CU_TENSOR_MAP_DATA_TYPE_UINT64;
    case ElementType::kFloat16:
      return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    case ElementType::kFloat32:
      return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
    case ElementType::kFloat64:
      return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
    case ElementType::kBfloat16:
      return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
    default:
      return SizeOf(type) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : CU_TENSOR_MAP_DATA_TYPE_UINT8;
  }
}

}  // namespace

absl::Status CheckTensorMap(const DeclaredArgument& buffer, uint64_t bytes) {
  const auto refuse = [&](const auto&... cause) {
    return absl::FailedPreconditionError(
        absl::StrCat("the tensor map of ", buffer.name, ": ", cause...));
  };
  const auto& [size, strides, box, swizzle_bytes] = *buffer.tensor_map;
  if (size.empty() || size.size() > kMostAxes || box.size() != size.size() ||
      strides.size() + 1 != size.size()) {
    return refuse("it needs 1 to ", kMostAxes,
                  " axes, each with a size and a box, and all but one with a stride");
  }
  const uint64_t element = SizeOf(buffer.type);
  const uint64_t row = box.front() * element;
  if (std::ranges::max(box) > kLongestBox || row % kRowAlignment != 0) {
    return refuse("a box of ", absl::StrJoin(box, " x "), " must have sides of up to ", kLongestBox,
                  ", and rows of a multiple of ", kRowAlignment, " bytes");
  }
  if (std::ranges::count(kSwizzleBytes, swizzle_bytes) == 0 ||
      (swizzle_bytes != 0 && row > swizzle_bytes)) {
    return refuse("swizzle must be 0, 32, 64 or 128, and hold the box's row of ", row, " bytes");
  }
  absl::uint128 elements = size.front();
  for (size_t axis = 1; axis < size.size(); ++axis) {
    if (strides[axis - 1] * element % kRowAlignment != 0) {
      return refuse("a stride of ", strides[axis - 1] * element, " bytes is no multiple of ",
                    kRowAlignment, "; rule such shapes out with a constraint");
    }
    elements += absl::uint128(size[axis] - 1) * strides[axis - 1];
  }
  if (elements <= bytes / element) return absl::OkStatus();
  return refuse("a size of ", absl::StrJoin(size, " x "), " reaches past the buffer's ",
                bytes / element, " elements");
}

absl::Status EncodeTensorMap(const Context& context, const DeclaredArgument& buffer,
                             const BufferView& view, CUtensorMap& encoded) {
  const TensorMap& map = *buffer.tensor_map;
  const size_t axes = std::min(map.size.size(), kMostAxes);
  std::array<cuuint64_t, kMostAxes> size = {};
  std::array<cuuint64_t, kMostAxes> stride_bytes = {};
  std::array<cuuint32_t, kMostAxes> box = {};
  const std::array<cuuint32_t, kMostAxes> steps = {1, 1, 1, 1, 1};
  for (size_t axis = 0; axis < axes; ++axis) {
    size[axis] = map.size[axis];
    box[axis] = map.box[axis];
    if (axis > 0) stride_bytes[axis - 1] = map.strides[axis - 1] * SizeOf(buffer.type);
  }
  const auto swizzle = static_cast<CUtensorMapSwizzle>(
      std::ranges::find(kSwizzleBytes, map.swizzle_bytes) - kSwizzleBytes.begin());
  const ScopedContext current(context);
  return context.Note(
      context.driver.cuTensorMapEncodeTiled(
          &encoded, DataTypeOf(buffer.type), axes, AsPointer(AddressOf(view)), size.data(),
          stride_bytes.data(), box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
          CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
      "making a tensor map");
}

}  // namespace hone::cuda
