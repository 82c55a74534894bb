#include "hone/problem/argument_value.h"

#include <array>
#include <cstring>
#include <limits>
#include <optional>
#include <string_view>

#include "absl/numeric/int128.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

constexpr absl::int128 kPastUint64 = absl::int128{1} << 64;

// A literal, or a power or a shift of two literals. Empty if it is past 2**64.
std::optional<absl::int128> WideTerm(std::string_view digits, std::string_view operation,
                                     std::string_view times) {
  absl::int128 base = 0;
  if (!(digits.starts_with("0x") || digits.starts_with("0X") ? absl::SimpleHexAtoi(digits, &base)
                                                             : absl::SimpleAtoi(digits, &base))) {
    return std::nullopt;
  }
  int repeats = 0;
  if (base > kPastUint64 || (!operation.empty() && !absl::SimpleAtoi(times, &repeats))) {
    return std::nullopt;
  }
  const bool is_power = operation == "**";
  const absl::int128 factor = is_power ? base : 2;
  absl::int128 term = is_power ? 1 : base;
  for (; repeats > 0; --repeats) {
    if (factor != 0 && term > kPastUint64 / factor) return std::nullopt;
    term *= factor;
  }
  return term;
}

// The value of a sum of such terms, if the expression is one.
std::optional<absl::int128> WideConstant(const Expression& value) {
  static constexpr LazyRE2 kTerm = {R"(([+-])(0[xX][[:xdigit:]]+|0|[1-9]\d*)(?:(\*\*)(\d\d?))?)"};
  static constexpr LazyRE2 kShift = {R"(\((\w+)<<(\d\d?)\)|(\w+)<<(\d\d?)$)"};
  std::string text = absl::StrReplaceAll(value.text(), {{" ", ""}, {"_", ""}});
  absl::int128 sum = 0;
  std::string_view rest = text;
  // A shift binds less tightly than a sum, so only one that stands alone or in brackets is a term.
  if (std::array<std::string_view, 4> parts;
      RE2::Consume(&rest, *kShift, parts.data(), &parts[1], &parts[2], &parts[3])) {
    const size_t first = parts[0].empty() ? 2 : 0;
    const std::optional<absl::int128> term = WideTerm(parts[first], "<<", parts[first + 1]);
    if (!term) return std::nullopt;
    sum = *term;
  } else if (!text.starts_with('-')) {
    rest = text.insert(0, "+");
  }
  for (std::string_view sign, digits, operation, times;
       RE2::Consume(&rest, *kTerm, &sign, &digits, &operation, &times);) {
    const std::optional<absl::int128> term = WideTerm(digits, operation, times);
    if (!term) return std::nullopt;
    sum += sign == "-" ? -*term : *term;
  }
  return rest.empty() ? std::optional(sum) : std::nullopt;
}

absl::Status StoreWide(const Expression& value, absl::int128 number, ElementType type, void* to) {
  if (type == ElementType::kUint64 && number >= 0 && number < kPastUint64) {
    const auto bits = static_cast<uint64_t>(number);
    std::memcpy(to, &bits, sizeof(bits));
    return absl::OkStatus();
  }
  const bool is_int64 = number == static_cast<int64_t>(number);
  if ((is_int64 || IsFloat(type)) &&
      StoreElement(
          type, is_int64 ? Value(static_cast<int64_t>(number)) : Value(static_cast<double>(number)),
          to)
          .ok()) {
    return absl::OkStatus();
  }
  return value.Error(absl::StrCat(number, " does not fit the type ", TypeName(type)));
}

// A shape value or parameter of the same name comes first.
Bindings WithInfAndNan(Bindings variables) {
  variables.insert({{"inf", std::numeric_limits<double>::infinity()},
                    {"nan", std::numeric_limits<double>::quiet_NaN()}});
  return variables;
}

absl::Status StoreLanes(const Argument& input, const Value& value, std::byte* to) {
  const auto* list = input.lanes == 1 ? nullptr : value.get_if<Value::List>();
  if (list != nullptr && list->size() != input.lanes) {
    return absl::InvalidArgumentError(
        absl::StrCat("it gives ", list->size(), " numbers, but ", input.lanes, " are needed"));
  }
  for (size_t lane = 0; lane < input.lanes; ++lane) {
    HONE_RETURN_IF_ERROR(StoreElement(input.type, list != nullptr ? (*list)[lane] : value,
                                      to + (lane * SizeOf(input.type))));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckValue(const Expression& value, std::vector<std::string> known) {
  if (value.Check(known).ok() || WideConstant(value)) return absl::OkStatus();
  known.insert(known.end(), {"inf", "nan"});
  return value.Check(known);
}

absl::StatusOr<uint64_t> ScalarBits(const Expression& value, ElementType type,
                                    const Bindings& variables, StepCount& count) {
  uint64_t bits = 0;
  absl::StatusOr<Value> number = value.Evaluate(variables, &count);
  if (!number.ok()) {
    if (const std::optional<absl::int128> wide = WideConstant(value)) {
      HONE_RETURN_IF_ERROR(StoreWide(value, *wide, type, &bits));
      return bits;
    }
    HONE_ASSIGN_OR_RETURN(number, value.Evaluate(WithInfAndNan(variables), &count));
  }
  const absl::Status status = StoreElement(type, *number, &bits);
  if (!status.ok()) return value.Error(status.message());
  return bits;
}

absl::Status FillByValue(const Argument& input, const Bindings& constants,
                         std::span<std::byte> to) {
  const Expression& value = *input.value;
  const size_t size = SizeOf(input.type);
  if (const std::optional<absl::int128> wide = WideConstant(value); wide && !to.empty()) {
    HONE_RETURN_IF_ERROR(StoreWide(value, *wide, input.type, to.data()));
    for (size_t at = size; at < to.size(); at += size) std::memcpy(&to[at], to.data(), size);
    return absl::OkStatus();
  }
  const size_t step = size * input.lanes;
  return value.EvaluateEach(
      WithInfAndNan(constants), "i", static_cast<int64_t>(to.size() / step),
      [&](int64_t index, const Value& numbers) {
        const absl::Status status = StoreLanes(input, numbers, &to[index * step]);
        if (status.ok()) return status;
        return value.Error(absl::StrCat("at i = ", index, ", ", status.message()));
      });
}

}  // namespace hone
