#ifndef HONE_SPACE_VALUE_H_
#define HONE_SPACE_VALUE_H_

#include <concepts>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "hone/space/name_map.h"

namespace hone {

// What a parameter or an expression can be: Python's bool, int, float, str and list.
class Value {
 public:
  using List = std::vector<Value>;
  using Variant = std::variant<int64_t, double, bool, std::string, List>;

  Value() = default;
  template <std::integral Integer>
  Value(Integer value) : variant_(static_cast<int64_t>(value)) {}
  Value(bool value) : variant_(value) {}
  Value(double value) : variant_(value) {}
  Value(std::string value) : variant_(std::move(value)) {}
  Value(const char* value) : variant_(std::string(value)) {}
  Value(List value) : variant_(std::move(value)) {}

  const Variant& variant() const { return variant_; }
  template <typename T>
  const T* get_if() const {
    return std::get_if<T>(&variant_);
  }

  // An int, a bool, or a float that is whole, such as 64 / 2.
  std::optional<int64_t> AsInteger() const;
  // An int, a bool or a float.
  std::optional<double> AsNumber() const;

  // For people and for macros: 64, 0.5, 2.0, true, float4, [1, 2]. Floats read back exactly.
  std::string ToString() const;
  // What a person means by a word on a command line or in a table: a number, true or false in any
  // letter case, and otherwise the text itself.
  static Value FromWord(std::string_view word);

  // As in Python, 1 == 1.0 == true.
  friend bool operator==(const Value& a, const Value& b);
  template <typename H>
  friend H AbslHashValue(H hash, const Value& value) {
    if (const auto integer = value.AsInteger()) return H::combine(std::move(hash), *integer);
    if (const auto* text = value.get_if<std::string>()) return H::combine(std::move(hash), *text);
    return H::combine(std::move(hash), value.AsNumber().value_or(0));
  }
  friend std::ostream& operator<<(std::ostream& out, const Value& value) {
    return out << value.ToString();
  }

 private:
  Variant variant_;
};

// Values by name: a shape, a device's limits, or a configuration as it is stored and shown.
using Bindings = NameMap<Value>;

// "GROUP=64 ITEMS=1"
std::string ToString(const Bindings& bindings);

}  // namespace hone

#endif  // HONE_SPACE_VALUE_H_
