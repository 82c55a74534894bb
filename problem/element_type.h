#ifndef HONE_PROBLEM_ELEMENT_TYPE_H_
#define HONE_PROBLEM_ELEMENT_TYPE_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/data_type.h"  // IWYU pragma: export
#include "hone/problem/small_float.h"
#include "hone/space/value.h"

namespace hone {

// Calls `visitor` with a zero of the C++ type.
template <typename Visitor>
decltype(auto) VisitType(ElementType type, const Visitor& visitor) {
  switch (type) {
    case ElementType::kInt8:
      return visitor(int8_t{});
    case ElementType::kUint8:
    case ElementType::kBool:
    case ElementType::kBytes:
      return visitor(uint8_t{});
    case ElementType::kInt16:
      return visitor(int16_t{});
    case ElementType::kUint16:
      return visitor(uint16_t{});
    case ElementType::kInt32:
      return visitor(int32_t{});
    case ElementType::kUint32:
      return visitor(uint32_t{});
    case ElementType::kInt64:
      return visitor(int64_t{});
    case ElementType::kUint64:
      return visitor(uint64_t{});
    case ElementType::kFloat16:
      return visitor(_Float16{});
    case ElementType::kBfloat16:
      return visitor(Bfloat16{});
    case ElementType::kFloat8E4M3:
      return visitor(Float8E4M3{});
    case ElementType::kFloat8E5M2:
      return visitor(Float8E5M2{});
    case ElementType::kFloat32:
      return visitor(float{});
    case ElementType::kFloat64:
      break;
  }
  return visitor(double{});
}

// The distance from 1 to the next number of a float type.
double Epsilon(ElementType type);

// Writes SizeOf(type) bytes. An error if the type cannot hold the value.
absl::Status StoreElement(ElementType type, const Value& value, void* to);
Value LoadElement(ElementType type, const void* from);

}  // namespace hone

#endif  // HONE_PROBLEM_ELEMENT_TYPE_H_
