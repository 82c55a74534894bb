#include "hone/problem/element_type.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"

namespace hone {

double Epsilon(ElementType type) {
  switch (type) {
    case ElementType::kFloat8E5M2:
      return 0x1p-2;
    case ElementType::kFloat8E4M3:
      return 0x1p-3;
    case ElementType::kBfloat16:
      return 0x1p-7;
    case ElementType::kFloat16:
      return 0x1p-10;
    case ElementType::kFloat32:
      return 0x1p-23;
    default:
      return 0x1p-52;
  }
}

absl::Status StoreElement(ElementType type, const Value& value, void* to) {
  const bool fits = VisitType(type, [&]<typename T>(T element) {
    if constexpr (std::is_integral_v<T>) {
      const std::optional<int64_t> integer = value.AsInteger();
      if (!integer || !std::in_range<T>(*integer)) return false;
      if (type == ElementType::kBool && *integer > 1) return false;
      element = static_cast<T>(*integer);
    } else {
      const std::optional<double> number = value.AsNumber();
      if (!number) return false;
      element = static_cast<T>(*number);
      // Overflow shows as an infinity or, in a type that has none, as NaN.
      const auto stored = static_cast<double>(element);
      if (std::isinf(stored) != std::isinf(*number) || std::isnan(stored) != std::isnan(*number)) {
        return false;
      }
    }
    std::memcpy(to, &element, sizeof(element));
    return true;
  });
  if (fits) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(value.ToString(), " does not fit the type ", TypeName(type)));
}

Value LoadElement(ElementType type, const void* from) {
  return VisitType(type, [&]<typename T>(T element) {
    std::memcpy(&element, from, sizeof(element));
    if constexpr (std::is_integral_v<T>) {
      if (std::in_range<int64_t>(element)) return Value(element);
    }
    return Value(static_cast<double>(element));
  });
}

}  // namespace hone
