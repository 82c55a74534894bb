#include "hone/space/c/c_function.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "hone/space/c/c_text.h"

namespace hone {
namespace {

struct File {
  std::string_view name;
  std::string_view text;  // With $ for the prefix.
};

constexpr auto kFiles = std::to_array<File>({
#include "space/c/operations.inc"
});

std::string NameOf(size_t index) { return absl::StrCat("t", index); }

}  // namespace

bool IsTrue(const Value& value) {
  const auto* text = value.get_if<std::string>();
  return text != nullptr ? !text->empty() : value.AsNumber() != 0;
}

std::string CFunction::Operations(std::string_view prefix, bool with_math_library) {
  return absl::StrReplaceAll(absl::StrCat(kFiles[0].text, with_math_library ? kFiles[1].text : ""),
                             {{"$", prefix}});
}

size_t CFunction::Define(std::string_view operation, std::string_view arguments,
                         std::vector<size_t> operands) {
  const auto [entry, is_new] = by_code_.try_emplace(
      absl::StrCat(prefix_, "_", operation, "_(", arguments, ")"), variables_.size());
  if (is_new) variables_.push_back({entry->first, std::move(operands)});
  return entry->second;
}

CTerm CFunction::Constant(const Value& value) {
  if (const auto* text = value.get_if<std::string>())
    return {Define("text", CString(*text)), value};
  if (const auto* real = value.get_if<double>()) return {Define("float", CDouble(*real)), value};
  return {Define("int", CInteger(value.AsInteger().value_or(0))), value, true};
}

CTerm CFunction::Error() { return {.index = Define("error", ""), .is_integer = true}; }

CTerm CFunction::Integer(std::string_view code) {
  return {.index = Define("int", code), .is_integer = true};
}

CTerm CFunction::Call(std::string_view operation, const std::vector<CTerm>& operands,
                      bool is_integer) {
  std::vector<size_t> indices;
  std::vector<std::string> names;
  for (const CTerm& operand : operands) {
    indices.push_back(operand.index);
    names.push_back(NameOf(operand.index));
  }
  return {.index = Define(operation, absl::StrJoin(names, ", "), std::move(indices)),
          .is_integer = is_integer};
}

CTerm CFunction::CallMathLibrary(std::string_view operation, const std::vector<CTerm>& operands) {
  CTerm term = Call(operation, operands, /*is_integer=*/false);
  variables_[term.index].calls_math_library = true;
  return term;
}

CTerm CFunction::If(const CTerm& condition, const CTerm& then, const CTerm& otherwise) {
  if (condition.known) return IsTrue(*condition.known) ? then : otherwise;
  return Call("if", {condition, then, otherwise}, then.is_integer && otherwise.is_integer);
}

std::string CFunction::Use(const CTerm& term) {
  for (std::vector<size_t> pending = {term.index}; !pending.empty();) {
    Variable& variable = variables_[pending.back()];
    pending.pop_back();
    if (std::exchange(variable.is_used, true)) continue;
    uses_math_library_ |= variable.calls_math_library;
    pending.insert(pending.end(), variable.operands.begin(), variable.operands.end());
  }
  return NameOf(term.index);
}

std::string CFunction::Declarations() const {
  std::string text;
  for (size_t index = 0; index < variables_.size(); ++index) {
    if (!variables_[index].is_used) continue;
    absl::StrAppend(&text, "  const ", prefix_, "_term_ ", NameOf(index), " = ",
                    variables_[index].code, ";\n");
  }
  return text;
}

}  // namespace hone
