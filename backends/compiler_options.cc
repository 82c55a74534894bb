#include "hone/backends/compiler_options.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::StatusOr<std::vector<std::string>> ShellWords(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    const bool escapes = c == '\\' && next != '\0' &&
                         (quote == 0 || (quote == '"' && absl::StrContains("\"\\$`\n", next)));
    if (escapes && next == '\n') {
      ++at;
    } else if (quote == 0 && absl::ascii_isspace(c)) {
      in_word = false;
    } else {
      if (!std::exchange(in_word, true)) words.emplace_back();
      if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
        quote = quote == 0 ? c : '\0';
      } else {
        words.back() += escapes ? text[++at] : c;
      }
    }
  }
  if (quote == 0) return words;
  return absl::InvalidArgumentError(absl::StrCat("a quote is never closed in the options ", text,
                                                 "; close it, or put \\ before it"));
}

std::string ShellQuoted(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\f\r\"'\\") == std::string_view::npos) {
    return std::string(word);
  }
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}), "'");
}

Definition DefinitionOf(std::string_view assignment) {
  const size_t equals = assignment.find('=');
  return {std::string(assignment.substr(0, equals)),
          equals == std::string_view::npos ? "1" : std::string(assignment.substr(equals + 1))};
}

absl::StatusOr<CompilerOptions> CompilerOptions::Parse(std::span<const std::string> options) {
  CompilerOptions parsed;
  bool macro_follows = false;
  for (const std::string& option : options) {
    HONE_ASSIGN_OR_RETURN(const std::vector<std::string> words, ShellWords(option));
    for (const std::string& word : words) {
      if (std::exchange(macro_follows, word == "-D")) {
        parsed.macros.push_back(DefinitionOf(word));
      } else if (!word.starts_with("-D")) {
        parsed.others.push_back(word);
      } else if (!macro_follows) {
        parsed.macros.push_back(DefinitionOf(word.substr(2)));
      }
    }
  }
  if (macro_follows) return absl::InvalidArgumentError("the option -D needs a macro's name");
  return parsed;
}

}  // namespace hone
