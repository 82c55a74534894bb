#include "hone/problem/outline/kernel_code.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// The position of the bracket that opens a function's parameters, if `head` has one.
std::optional<size_t> ParameterList(TokenSpan head) {
  for (size_t at = 0; at < head.size(); at = ClosingBracket(head, at) + 1) {
    if (head[at] == "=") break;
    if (head[at] != "(" || at == 0 || !head[at - 1].is_name()) continue;
    const Token& name = head[at - 1];
    if (name != "__attribute__" && name != "layout" && name != "register") return at;
  }
  return {};
}

}  // namespace

KernelCode::KernelCode(TokenSpan tokens) {
  size_t start = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const size_t first = at;
    at = std::min(ClosingBracket(tokens, at), tokens.size() - 1);
    const TokenSpan whole = tokens.subspan(start, at + 1 - start);
    if (tokens[first] == ";") {
      declarations_.push_back(whole.first(whole.size() - 1));
      start = at + 1;
    } else if (tokens[first] == "{" && first > start && tokens[first - 1] == ")") {
      const std::optional<size_t> list = ParameterList(whole.first(first - start));
      if (!list) continue;
      functions_.push_back(
          {whole[*list - 1].text, whole, whole.first(first - start), InsideBrackets(whole, *list)});
      start = at + 1;
    }
  }
}

absl::StatusOr<KernelCode> KernelCode::Find(TokenSpan tokens, Api api, std::string_view entry) {
  KernelCode code(tokens);
  HONE_RETURN_IF_ERROR(code.ChooseEntry(api, entry));
  code.FollowCalls();
  return code;
}

absl::Status KernelCode::ChooseEntry(Api api, std::string_view entry) {
  const auto marks_kernel = [api](const Token& token) {
    return api == Api::kOpenCl ? token == "kernel" || token == "__kernel" : token == "numthreads";
  };
  std::vector<std::string> names;
  for (Function& function : functions_) {
    const TokenSpan before_name(function.head.data(), function.parameters.data());
    if (std::ranges::none_of(before_name, marks_kernel) &&
        (api == Api::kOpenCl || function.name != "main")) {
      continue;
    }
    names.push_back(function.name);
    if (entry.empty() || entry == function.name) entry_ = &function;
  }
  if (names.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("found no ", api == Api::kOpenCl ? "`__kernel void NAME(...)`" : "main()",
                     "; if an #if hides it, define its macro with -D"));
  }
  if (entry.empty() && names.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("choose a kernel with --entry: ", absl::StrJoin(names, ", ")));
  }
  if (entry_ != nullptr) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("no kernel is named ", entry, Suggestion(entry, names)));
}

void KernelCode::FollowCalls() {
  std::multimap<std::string_view, Function*> unreached;
  for (Function& function : functions_) {
    if (&function != entry_) unreached.emplace(function.name, &function);
  }
  entry_->is_reached = true;
  reached_ = {entry_->whole};
  for (size_t next = 0; next < reached_.size(); ++next) {
    for (const Token& token : TokenSpan(reached_[next])) {
      while (auto overload = unreached.extract(token.text)) {
        overload.mapped()->is_reached = true;
        reached_.push_back(overload.mapped()->whole);
      }
    }
  }
}

KernelCode::Place KernelCode::PlaceBefore(const Token* token) const {
  const auto function = std::ranges::partition_point(
      functions_, [token](const Function& each) { return &each.whole.back() < token; });
  if (function == functions_.end() || token <= function->whole.data())
    return Place::kOutsideFunctions;
  return function->is_reached ? Place::kReached : Place::kNotReached;
}

}  // namespace hone
