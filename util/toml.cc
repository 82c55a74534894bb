#include "hone/util/toml.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/str_cat.h"

namespace hone {
namespace {

constexpr int kMaxDepth = 64;

// The position of the last character of the string that opens at `at`.
size_t EndOfString(std::string_view text, size_t at) {
  const bool escapes = text[at] == '"';
  const std::string_view triple = escapes ? R"(""")" : "'''";
  const std::string_view quote = triple.substr(0, text.substr(at, 3) == triple ? 3 : 1);
  at += quote.size();
  while (at < text.size() && !text.substr(at).starts_with(quote)) {
    at += escapes && text[at] == '\\' ? 2 : 1;
  }
  // A multi-line string may itself end in quotes.
  return std::min(text.find_first_not_of(quote[0], at), text.size()) - 1;
}

// Where brackets or the parts of a dotted key first go past the limit. toml++ does not limit the
// latter, and overflows the stack on the tables that they make.
size_t FindTooDeep(std::string_view text) {
  int brackets = 0;
  int parts = 1;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at = EndOfString(text, at);
    if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (c == '[' || c == '{') ++brackets;
    if (c == ']' || c == '}') --brackets;
    if (c == '.') ++parts;
    if (c == '=' || c == ',' || c == '\n') parts = 1;
    if (brackets > kMaxDepth || parts > kMaxDepth) return at;
  }
  return std::string_view::npos;
}

}  // namespace

absl::StatusOr<toml::table> ParseToml(std::string_view text, std::string_view name) {
  if (const size_t at = FindTooDeep(text); at != std::string_view::npos) {
    return absl::InvalidArgumentError(
        absl::StrCat(name, ":", 1 + std::ranges::count(text.substr(0, at), '\n'),
                     ": nested deeper than the limit of ", kMaxDepth));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    return absl::InvalidArgumentError(absl::StrCat(name, ":", error.source().begin.line,
                                                   ": invalid TOML: ", error.description()));
  }
}

}  // namespace hone
