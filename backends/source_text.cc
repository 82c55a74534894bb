#include "hone/backends/source_text.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "hone/backends/kernel_source.h"

namespace hone {
namespace {

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

// The length of the string or character literal that starts `text`. It ends with its line.
size_t LiteralLength(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return std::min(end + 1, text.size());
}

}  // namespace

std::string WithoutComments(std::string_view code) {
  const std::string joined = absl::StrReplaceAll(code, {{"\\\n", ""}, {"\\\r\n", ""}});
  std::string result;
  result.reserve(joined.size());
  for (std::string_view rest = joined; !rest.empty();) {
    size_t length = 1;
    if (rest.starts_with("//")) {
      length = std::min(rest.find('\n'), rest.size());
      result += ' ';
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
      result += ' ';
    } else {
      if (rest[0] == '"' || rest[0] == '\'') length = LiteralLength(rest);
      result += rest.substr(0, length);
    }
    rest.remove_prefix(length);
  }
  return result;
}

absl::flat_hash_set<std::string> Identifiers(std::string_view text) {
  absl::flat_hash_set<std::string> identifiers;
  while (!text.empty()) {
    size_t length = std::ranges::find_if_not(text, IsWordCharacter) - text.begin();
    if (length == 0) {
      length = text[0] == '"' || text[0] == '\'' ? LiteralLength(text) : 1;
    } else if (!absl::ascii_isdigit(text[0])) {
      identifiers.emplace(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  return identifiers;
}

std::string_view FunctionName(std::string_view entry) {
  entry = absl::StripAsciiWhitespace(entry.substr(0, entry.find('<')));
  return entry.substr(entry.rfind(':') + 1);
}

MacroFilter::MacroFilter(std::string_view code) {
  const std::string text = WithoutComments(code);
  identifiers_ = Identifiers(text);
  // Pasted tokens, and files that the driver reads, can name any macro.
  hides_names_ = absl::StrContains(text, "##") || identifiers_.contains("include");
}

std::vector<Definition> MacroFilter::Mentioned(std::span<const Definition> definitions,
                                               std::span<const std::string> options) const {
  std::vector<Definition> mentioned;
  std::vector<Definition> others(definitions.begin(), definitions.end());
  absl::flat_hash_set<std::string> indirect = Identifiers(absl::StrJoin(options, " "));
  const auto is_mentioned = [&](const Definition& definition) {
    // A function-like macro's name ends at its parameters.
    const std::string_view name =
        std::string_view(definition.name).substr(0, definition.name.find('('));
    return hides_names_ || identifiers_.contains(name) || indirect.contains(name);
  };
  for (auto next = std::ranges::find_if(others, is_mentioned); next != others.end();
       next = std::ranges::find_if(others, is_mentioned)) {
    indirect.merge(Identifiers(next->value));
    mentioned.push_back(*next);
    others.erase(next);
  }
  std::ranges::stable_sort(mentioned, {}, &Definition::name);
  return mentioned;
}

std::string DefineLines(std::span<const Definition> definitions) {
  std::string lines;
  for (const Definition& definition : definitions) {
    absl::StrAppend(&lines, "#define ", definition.name, " ",
                    absl::StrReplaceAll(definition.value, {{"\n", " "}}), "\n");
  }
  return lines;
}

}  // namespace hone
