#include "hone/tuner/diagnosis/macro_use.h"

#include <cstddef>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "hone/backends/source_text.h"
#include "re2/re2.h"

namespace hone {
namespace {

// A line as `#keyword name rest`. Other lines are all `rest`.
struct Line {
  std::string_view keyword;
  std::string_view name;
  std::string_view rest;
};

std::vector<Line> LinesOf(std::string_view text) {
  static constexpr LazyRE2 kDirective = {R"(#\s*(\w+)\s*(\w*)(.*))", RE2::Latin1};
  std::vector<Line> lines;
  for (std::string_view whole :
       absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
    whole = absl::StripAsciiWhitespace(whole);
    Line& line = lines.emplace_back(Line{.rest = whole});
    if (whole[0] == '#') RE2::FullMatch(whole, *kDirective, &line.keyword, &line.name, &line.rest);
  }
  return lines;
}

}  // namespace

MacroUse::MacroUse(std::string_view code, std::span<const std::string> given,
                   std::string_view other_text) {
  static constexpr LazyRE2 kDefined = {R"(\bdefined\b\s*\(?\s*(\w+))", RE2::Latin1};
  const std::string text = WithoutComments(code);
  // Without its quotes, since a string value reaches the kernel as code.
  const std::string others =
      absl::StrReplaceAll(other_text, {{"\"", " "}, {"'", " "}, {"-D", " "}});
  NoteRead(others);
  identifiers_ = Identifiers(absl::StrCat(text, "\n", others));
  pastes_ = absl::StrContains(text, "##") || absl::StrContains(others, "##");
  has_hidden_text_ = identifiers_.contains("include") || identifiers_.contains("imacros") ||
                     identifiers_.contains("push_macro");

  const std::vector<Line> lines = LinesOf(text);
  absl::flat_hash_set<std::string_view> defined(given.begin(), given.end());
  std::vector<bool> is_guard;  // For each open #if: whether it is an include guard that lets in.
  size_t doubtful = 0;         // How many of them are not.
  for (size_t index = 0; index < lines.size(); ++index) {
    const auto& [keyword, name, rest] = lines[index];
    if (keyword == "if" || keyword == "ifdef" || keyword == "ifndef") {
      const Line next = index + 1 < lines.size() ? lines[index + 1] : Line();
      is_guard.push_back(keyword == "ifndef" && !defined.contains(name) && !read_.contains(name) &&
                         next.keyword == "define" && next.name == name && next.rest.empty());
      doubtful += is_guard.back() ? 0 : 1;
    } else if (!is_guard.empty() && (keyword == "endif" || keyword.starts_with("el"))) {
      doubtful -= is_guard.back() ? 0 : 1;
      is_guard.pop_back();
      if (keyword != "endif") is_guard.push_back(false);
      doubtful += keyword != "endif" ? 1 : 0;
    }

    if (keyword == "define" || keyword == "undef") {
      NoteRead(rest);
      defined.insert(name);
      if (doubtful == 0) overridden_[name] = absl::StripAsciiWhitespace(rest);
    } else if (keyword == "ifdef" || keyword == "ifndef") {
      // `#ifndef X`, `#define X` only gives X a fallback.
      const bool is_fallback = index + 1 < lines.size() && lines[index + 1].name == name;
      if (!is_fallback) tested_.emplace(name);
    } else if (keyword == "if" || keyword == "elif") {
      std::string condition = absl::StrCat(name, rest);
      std::string_view unread = condition;
      for (std::string macro; RE2::FindAndConsume(&unread, *kDefined, &macro);) {
        tested_.insert(macro);
      }
      RE2::GlobalReplace(&condition, *kDefined, " ");
      NoteRead(condition);
    } else {
      NoteRead(absl::StrCat(name, rest));
    }
  }
}

void MacroUse::NoteRead(std::string_view text) {
  for (const std::string& identifier : Identifiers(text)) {
    if (!overridden_.contains(identifier)) read_.insert(identifier);
  }
}

// A pasted identifier starts with a shorter one that stands in the text.
bool MacroUse::CouldBePasted(std::string_view macro) const {
  for (size_t length = 1; pastes_ && length < macro.size(); ++length) {
    if (identifiers_.contains(macro.substr(0, length))) return true;
  }
  return false;
}

MacroUse::Kind MacroUse::Of(const std::string& macro) const {
  if (has_hidden_text_ || read_.contains(macro) || CouldBePasted(macro)) return Kind::kMayBeRead;
  if (overridden_.contains(macro)) return Kind::kOverridden;
  return tested_.contains(macro) ? Kind::kOnlyTested : Kind::kNeverRead;
}

std::string MacroUse::OverridingValue(const std::string& macro) const {
  const auto found = overridden_.find(macro);
  return found == overridden_.end() ? "" : found->second;
}

}  // namespace hone
