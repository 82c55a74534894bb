#ifndef HONE_PROBLEM_ELEMENT_TYPE_H_
#define HONE_PROBLEM_ELEMENT_TYPE_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/space/value.h"

namespace hone {

enum class ElementType : uint8_t {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kFloat16,
  kFloat32,
  kFloat64,
};

// Calls `visitor` with a zero of the C++ type.
template <typename Visitor>
decltype(auto) VisitType(ElementType type, const Visitor& visitor) {
  switch (type) {
    case ElementType::kInt8:
      return visitor(int8_t{});
    case ElementType::kUint8:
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
    case ElementType::kFloat32:
      return visitor(float{});
    case ElementType::kFloat64:
      break;
  }
  return visitor(double{});
}

inline size_t SizeOf(ElementType type) {
  return VisitType(type, [](auto zero) { return sizeof(zero); });
}
inline bool IsFloat(ElementType type) { return type >= ElementType::kFloat16; }

// "float32", ...
std::string_view TypeName(ElementType type);
// In any letter case. Also takes the kernel languages' names, such as float, uint and half.
absl::StatusOr<ElementType> TypeNamed(std::string_view name);

// Writes SizeOf(type) bytes. An error if the type cannot hold the value.
absl::Status StoreElement(ElementType type, const Value& value, void* to);
Value LoadElement(ElementType type, const void* from);

}  // namespace hone

#endif  // HONE_PROBLEM_ELEMENT_TYPE_H_
