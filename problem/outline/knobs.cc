#include "hone/problem/outline/knobs.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/problem/outline/undeclared_names.h"
#include "hone/problem/preprocessor/constant_expression.h"
#include "hone/space/search_space.h"

namespace hone {
namespace {

using Knob = KernelOutline::Knob;
using Origin = Knob::Origin;
using Place = KernelCode::Place;

constexpr size_t kMostNamed = 12;

bool CanBeParameter(const std::string& macro) {
  return !IsBuiltInMacro(macro) && std::ranges::all_of(macro, absl::ascii_isascii);
}

// 16u and (1 << 4) are integers. Any other body stays text, so that 0.5f keeps its type.
Value ValueOf(const std::string& body) {
  const std::vector<TokenLine> lines = Tokenize(body);
  const std::optional<int64_t> integer =
      lines.size() == 1 ? EvaluateConstant(lines[0].tokens) : std::nullopt;
  return integer ? Value(*integer) : Value(body);
}

std::string FirstOf(std::vector<std::string> names) {
  const size_t others = names.size() - std::min(names.size(), kMostNamed);
  names.resize(names.size() - others);
  return absl::StrCat(absl::StrJoin(names, ", "),
                      others == 0 ? "" : absl::StrCat(" and ", others, " more"));
}

absl::Status CheckNothingIsMissing(const std::vector<UndeclaredName>& undeclared,
                                   const PreprocessedSource& source) {
  std::vector<std::string> missing;
  std::vector<std::string> skipped;
  std::set<std::string> lacking;
  for (const auto& [name, is_number] : undeclared) {
    const auto found = source.skipped_for_lack_of.find(name);
    if (found != source.skipped_for_lack_of.end()) {
      skipped.push_back(name);
      lacking.insert(found->second.begin(), found->second.end());
    } else if (!is_number) {
      missing.push_back(name);
    }
  }
  std::vector<std::string> parts;
  if (!missing.empty()) {
    parts.push_back(absl::StrCat("nothing defines ", FirstOf(missing),
                                 "; give each with -D, as in -D ", missing[0], "=float"));
  }
  if (!skipped.empty()) {
    parts.push_back(absl::StrCat("an #if skips the definition of ", FirstOf(skipped),
                                 "; give each with -D, or a macro that the #if tests: ",
                                 FirstOf({lacking.begin(), lacking.end()})));
  }
  if (parts.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrJoin(parts, ". Also, "));
}

// Every macro that could be a knob, in the order in which the user would look for them.
class Candidates {
 public:
  Knob& Add(const std::string& name, Origin origin, std::optional<Value> value = {}) {
    const auto [position, is_new] = positions_.try_emplace(name, knobs_.size());
    if (is_new) knobs_.push_back({name, origin, std::move(value)});
    return knobs_[position->second];
  }

  Knob* Find(const std::string& name) {
    const auto position = positions_.find(name);
    return position == positions_.end() ? nullptr : &knobs_[position->second];
  }

  std::vector<Knob>& knobs() { return knobs_; }

 private:
  std::vector<Knob> knobs_;
  std::map<std::string, size_t> positions_;
};

void MarkUses(TokenSpan tokens, Candidates& candidates) {
  for (const Token& token : tokens) {
    if (token.kind == Token::Kind::kNumber && !token.macro.empty()) {
      candidates.Add(token.macro, Origin::kFixed, ValueOf(token.text));
    }
    if (Knob* knob = candidates.Find(token.macro.empty() ? token.text : token.macro))
      knob->is_in_code = true;
  }
}

}  // namespace

absl::Status FindKnobs(const PreprocessedSource& source, const KernelCode& code,
                       std::span<const Definition> given, KernelOutline& outline) {
  const std::vector<UndeclaredName> undeclared = UndeclaredNames(source.tokens);
  if (absl::Status status = CheckNothingIsMissing(undeclared, source); !status.ok()) return status;
  Candidates candidates;
  for (const UndeclaredName& each : undeclared) candidates.Add(each.name, Origin::kUndefined);
  for (const Definition& each : given) {
    if (!source.defined.contains(each.name))
      candidates.Add(each.name, Origin::kGiven, ValueOf(each.value));
  }
  for (const Definition& each : source.fallbacks)
    candidates.Add(each.name, Origin::kFallback, ValueOf(each.value));
  for (const TokenSpan tokens : code.reached()) MarkUses(tokens, candidates);
  for (const TokenSpan tokens : code.declarations()) MarkUses(tokens, candidates);

  std::set<std::string> asked_if_defined;
  for (const MacroTest& test : source.tests) {
    if (test.asks_if_defined) asked_if_defined.insert(test.name);
  }
  std::set<std::string> tested;
  for (const MacroTest& test : source.tests) {
    const Place place = code.PlaceBefore(source.tokens.data() + test.position);
    if (place == Place::kNotReached || !CanBeParameter(test.name)) continue;
    Knob* knob = candidates.Find(test.name);
    if (knob == nullptr && source.defined.contains(test.name)) continue;
    if (knob == nullptr && asked_if_defined.contains(test.name)) {
      if (tested.insert(test.name).second) outline.ifdef_macros.push_back(test.name);
      continue;
    }
    if (test.asks_if_defined) continue;
    if (knob == nullptr) knob = &candidates.Add(test.name, Origin::kTested, 0);
    tested.insert(test.name);
    knob->is_in_code |= place == Place::kReached;
    if (test.compared_with) knob->compared_with.insert(*test.compared_with);
  }
  for (Knob& knob : candidates.knobs()) {
    const bool matters =
        knob.is_in_code || tested.contains(knob.name) || knob.origin == Origin::kUndefined;
    if (matters && CanBeParameter(knob.name)) outline.knobs.push_back(std::move(knob));
  }
  if (undeclared.size() <= kMaxParameters) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("more undefined macros than the limit of ", kMaxParameters));
}

}  // namespace hone
