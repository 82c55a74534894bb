#include "hone/problem/element_type.h"

#include <array>
#include <cmath>
#include <cstring>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

struct Names {
  std::string_view own;
  std::string_view in_kernels;
};
constexpr std::array<Names, 11> kNames = {{{"int8", "char"},
                                           {"uint8", "uchar"},
                                           {"int16", "short"},
                                           {"uint16", "ushort"},
                                           {"int32", "int"},
                                           {"uint32", "uint"},
                                           {"int64", "long"},
                                           {"uint64", "ulong"},
                                           {"float16", "half"},
                                           {"float32", "float"},
                                           {"float64", "double"}}};

}  // namespace

std::string_view TypeName(ElementType type) { return kNames[static_cast<size_t>(type)].own; }

absl::StatusOr<ElementType> TypeNamed(std::string_view name) {
  std::vector<std::string> known;
  for (const auto& [own, in_kernels] : kNames) {
    if (absl::EqualsIgnoreCase(name, own) || absl::EqualsIgnoreCase(name, in_kernels)) {
      return static_cast<ElementType>(known.size());
    }
    known.emplace_back(own);
  }
  return absl::InvalidArgumentError(absl::StrCat("unknown type ", name, Suggestion(name, known)));
}

absl::Status StoreElement(ElementType type, const Value& value, void* to) {
  const bool fits = VisitType(type, [&]<typename T>(T element) {
    if constexpr (std::is_integral_v<T>) {
      const std::optional<int64_t> integer = value.AsInteger();
      if (!integer || !std::in_range<T>(*integer)) return false;
      element = static_cast<T>(*integer);
    } else {
      const std::optional<double> number = value.AsNumber();
      if (!number) return false;
      element = static_cast<T>(*number);
      if (std::isfinite(*number) && !std::isfinite(static_cast<double>(element))) return false;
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
