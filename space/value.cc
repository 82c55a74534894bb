#include "hone/space/value.h"

#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace hone {

std::optional<int64_t> Value::AsInteger() const {
  if (const auto* integer = get_if<int64_t>()) return *integer;
  if (const auto* truth = get_if<bool>()) return *truth ? 1 : 0;
  const auto* real = get_if<double>();
  if (real == nullptr || std::trunc(*real) != *real || std::abs(*real) >= 0x1p63) return {};
  return static_cast<int64_t>(*real);
}

std::optional<double> Value::AsNumber() const {
  if (const auto* real = get_if<double>()) return *real;
  if (const auto integer = AsInteger()) return static_cast<double>(*integer);
  return {};
}

std::string Value::ToString() const {
  if (const auto* integer = get_if<int64_t>()) return absl::StrCat(*integer);
  if (const auto* truth = get_if<bool>()) return *truth ? "true" : "false";
  if (const auto* text = get_if<std::string>()) return *text;
  if (const auto* list = get_if<List>()) {
    return absl::StrCat("[", absl::StrJoin(*list, ", ", absl::StreamFormatter()), "]");
  }
  std::array<char, 32> digits;
  std::string text(
      digits.data(),
      std::to_chars(digits.data(), digits.data() + digits.size(), *get_if<double>()).ptr);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

Value Value::FromWord(std::string_view word) {
  if (int64_t integer = 0; absl::SimpleAtoi(word, &integer)) return integer;
  if (double real = 0; absl::SimpleAtod(word, &real) && std::isfinite(real)) return real;
  if (absl::EqualsIgnoreCase(word, "true")) return true;
  if (absl::EqualsIgnoreCase(word, "false")) return false;
  return std::string(word);
}

bool operator==(const Value& a, const Value& b) {
  if (a.variant_.index() == b.variant_.index()) return a.variant_ == b.variant_;
  const std::optional<int64_t> integer = a.AsInteger();
  return integer.has_value() && integer == b.AsInteger();
}

std::string ToString(const Bindings& bindings) {
  return absl::StrJoin(bindings, " ", [](std::string* out, const auto& binding) {
    absl::StrAppend(out, binding.first, "=", binding.second.ToString());
  });
}

}  // namespace hone
