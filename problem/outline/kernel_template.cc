#include "hone/problem/outline/kernel_template.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/problem/outline/c_syntax.h"
#include "hone/space/search_space.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

using Knob = KernelOutline::Knob;

// A default may name earlier parameters, so each could be twice as long as the last.
constexpr size_t kMaxArgumentBytes = 1024;

struct TemplateParameter {
  enum class Kind : uint8_t { kType, kInteger, kBool, kOther };

  Kind kind = Kind::kOther;
  std::string name;
  Tokens argument;  // The user's, or else the default.
};

Tokens TokensOf(std::string_view text) {
  Tokens tokens;
  for (const TokenLine& line : Tokenize(text))
    tokens.insert(tokens.end(), line.tokens.begin(), line.tokens.end());
  return tokens;
}

absl::StatusOr<Tokens> InsideAngles(TokenSpan list) {
  if (list.empty()) return Tokens();
  if (list.size() < 2 || PastAngles(list, 0) != list.size() || !IsOneOf(list.back(), " > >> ")) {
    return absl::InvalidArgumentError("a template's list needs a > at its end, as in k<float>");
  }
  Tokens inside(list.begin() + 1, list.end() - 1);
  if (list.back() == ">>") inside.push_back({.text = ">"});
  return inside;
}

TemplateParameter ReadParameter(TokenSpan tokens) {
  static constexpr LazyRE2 kIntegerType = {
      R"((?:(?:const|signed|unsigned|char|short|int|long|uint|ushort|(?:std::)?(?:size|u?int\d+)_t) ?)+)"};
  const auto equals = std::ranges::find(tokens, std::string_view("="), &Token::text);
  const TokenSpan head(tokens.begin(), equals);
  TemplateParameter parameter;
  if (equals != tokens.end()) parameter.argument.assign(equals + 1, tokens.end());
  if (head.size() < 2 || !head.back().is_name() || RE2::FullMatch(head.back().text, *kIntegerType))
    return parameter;
  parameter.name = head.back().text;
  const TokenSpan type = head.first(head.size() - 1);
  using enum TemplateParameter::Kind;
  if (IsOneOf(type.back(), " typename class ")) {
    parameter.kind = kType;
  } else if (std::ranges::all_of(parameter.name, absl::ascii_isascii)) {
    if (type.back() == "bool") parameter.kind = kBool;
    if (RE2::FullMatch(Spelling(type), *kIntegerType)) parameter.kind = kInteger;
  }
  return parameter;
}

absl::StatusOr<std::vector<TemplateParameter>> ReadTemplateParameters(const KernelCode& code,
                                                                      std::string_view given) {
  HONE_ASSIGN_OR_RETURN(const Tokens list, InsideAngles(code.template_parameters()));
  HONE_ASSIGN_OR_RETURN(const Tokens given_list, InsideAngles(TokensOf(given)));
  const std::vector<TokenSpan> declared = SplitList(list);
  const std::vector<TokenSpan> arguments = SplitList(given_list);
  if (HasToken(list, "...") || declared.size() > kMaxParameters) {
    return absl::InvalidArgumentError(
        absl::StrCat(code.entry(), " has a pack of template parameters, or more than ",
                     kMaxParameters, "; write its problem file by hand"));
  }
  if (arguments.size() > declared.size()) {
    return absl::InvalidArgumentError(absl::StrCat(code.entry(), " takes ", declared.size(),
                                                   " template arguments, but --entry gives ",
                                                   arguments.size()));
  }
  std::vector<TemplateParameter> parameters;
  for (size_t index = 0; index < declared.size(); ++index) {
    TemplateParameter& parameter = parameters.emplace_back(ReadParameter(declared[index]));
    if (index < arguments.size())
      parameter.argument.assign(arguments[index].begin(), arguments[index].end());
  }
  return parameters;
}

// Nothing, if the argument has to stay as it is written.
std::optional<Knob> KnobOf(const TemplateParameter& parameter, const KernelCode& code) {
  using enum TemplateParameter::Kind;
  if (parameter.kind != kInteger && parameter.kind != kBool) return {};
  Knob knob = {.name = parameter.name, .origin = Knob::Origin::kTemplate, .is_in_code = true};
  const std::string text = Spelling(parameter.argument);
  const std::optional<int64_t> number = code.constants().Evaluate(parameter.argument);
  const bool is_open = text.empty() || text == parameter.name;
  if (!is_open && !number && text != "true" && text != "false") return {};
  if (parameter.kind == kBool) {
    knob.value = Value(text == "true" || number.value_or(0) != 0);
  } else if (number) {
    knob.value = Value(*number);
  }
  return knob;
}

absl::Status CheckAllAreGiven(const std::vector<TemplateParameter>& parameters,
                              const KernelCode& code) {
  std::vector<std::string> missing;
  std::vector<std::string> example;
  for (const TemplateParameter& parameter : parameters) {
    std::string text = Spelling(parameter.argument);
    if (text.empty()) text = parameter.name;
    if (text == parameter.name && !KnobOf(parameter, code)) {
      missing.push_back(parameter.name);
      text = parameter.kind == TemplateParameter::Kind::kType ? "float" : "VALUE";
    }
    example.push_back(std::move(text));
  }
  if (missing.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(code.entry(), " is a template, and only you can choose ",
                   absl::StrJoin(missing, ", "), "; give its arguments, as in --entry '",
                   code.entry(), "<", absl::StrJoin(example, ", "), ">'"));
}

// With the arguments of earlier parameters in place of their names.
absl::StatusOr<std::string> WrittenOut(TokenSpan argument,
                                       const std::map<std::string, std::string>& earlier) {
  std::string text;
  for (const Token& token : argument) {
    const auto found = earlier.find(token.text);
    absl::StrAppend(&text, token.follows_space && !text.empty() ? " " : "",
                    found == earlier.end() ? token.text : found->second);
    if (text.size() <= kMaxArgumentBytes) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "a template's argument is longer than the limit of ", kMaxArgumentBytes, " bytes"));
  }
  return text;
}

}  // namespace

absl::StatusOr<std::vector<TemplateType>> InstantiateKernel(const KernelCode& code,
                                                            std::string_view given,
                                                            KernelOutline& outline) {
  HONE_ASSIGN_OR_RETURN(const std::vector<TemplateParameter> parameters,
                        ReadTemplateParameters(code, given));
  HONE_RETURN_IF_ERROR(CheckAllAreGiven(parameters, code));
  std::vector<TemplateType> types;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> earlier;
  for (const TemplateParameter& parameter : parameters) {
    if (std::optional<Knob> knob = KnobOf(parameter, code)) {
      arguments.push_back(knob->name);
      std::erase_if(outline.knobs, [&](const Knob& macro) { return macro.name == knob->name; });
      outline.knobs.push_back(*std::move(knob));
      continue;
    }
    HONE_ASSIGN_OR_RETURN(const std::string text, WrittenOut(parameter.argument, earlier));
    arguments.push_back(text);
    const bool is_type = parameter.kind == TemplateParameter::Kind::kType;
    earlier[parameter.name] = is_type ? text : absl::StrCat("(", text, ")");
    if (is_type) types.push_back({parameter.name, TokensOf(text)});
  }
  if (!arguments.empty()) absl::StrAppend(&outline.entry, "<", absl::StrJoin(arguments, ", "), ">");
  return types;
}

}  // namespace hone
