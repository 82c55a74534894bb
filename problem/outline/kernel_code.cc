#include "hone/problem/outline/kernel_code.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

bool IsKernel(const FunctionText& function, const KernelMarks& marks) {
  // After `template <>` comes another body for a kernel that was seen already.
  if (function.template_parameters.size() == 2) return false;
  return function.name == marks.name || std::ranges::any_of(function.head, [&](const Token& token) {
           return &token < function.parameters.data() && IsOneOf(token, marks.words);
         });
}

}  // namespace

KernelCode::KernelCode(TokenSpan tokens)
    : contents_(SplitScope(tokens)), is_reached_(contents_.functions.size()) {
  for (const TokenSpan declaration : declarations()) constants_.Declare(declaration);
}

absl::StatusOr<KernelCode> KernelCode::Find(TokenSpan tokens, const KernelMarks& marks,
                                            std::string_view entry) {
  KernelCode code(tokens);
  HONE_RETURN_IF_ERROR(code.ChooseEntry(marks, entry));
  code.FollowCalls();
  return code;
}

absl::Status KernelCode::ChooseEntry(const KernelMarks& marks, std::string_view entry) {
  std::vector<std::string> names;
  std::vector<std::string> matches;
  for (size_t index = 0; index < contents_.functions.size(); ++index) {
    const FunctionText& function = contents_.functions[index];
    if (!IsKernel(function, marks)) continue;
    names.push_back(function.scope + function.name);
    if (!entry.empty() && entry != function.name && entry != names.back()) continue;
    kernel_ = index;
    if (entry == names.back()) return absl::OkStatus();
    matches.push_back(names.back());
  }
  if (names.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("found no ", marks.example, "; if an #if hides it, define its macro with -D"));
  }
  if (matches.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("choose a kernel with --entry: ", absl::StrJoin(matches, ", ")));
  }
  if (!matches.empty()) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("no kernel is named ", entry, Suggestion(entry, names)));
}

void KernelCode::FollowCalls() {
  std::multimap<std::string_view, size_t> unreached;
  for (size_t index = 0; index < contents_.functions.size(); ++index) {
    const FunctionText& function = contents_.functions[index];
    // Another namespace may have a kernel of the same name.
    if (function.name != kernel().name) unreached.emplace(function.name, index);
  }
  is_reached_[kernel_] = true;
  reached_ = {kernel().whole};
  for (size_t next = 0; next < reached_.size(); ++next) {
    for (const Token& token : TokenSpan(reached_[next])) {
      while (auto overload = unreached.extract(token.text)) {
        is_reached_[overload.mapped()] = true;
        reached_.push_back(contents_.functions[overload.mapped()].whole);
      }
    }
  }
}

KernelCode::Place KernelCode::PlaceBefore(const Token* token) const {
  const std::vector<FunctionText>& functions = contents_.functions;
  const auto function = std::ranges::partition_point(
      functions, [token](const FunctionText& each) { return &each.whole.back() < token; });
  if (function == functions.end() || token <= function->whole.data())
    return Place::kOutsideFunctions;
  return is_reached_[function - functions.begin()] ? Place::kReached : Place::kNotReached;
}

}  // namespace hone
