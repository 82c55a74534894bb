#include "hone/util/toml.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

constexpr int kMaxDepth = 64;

// The quotes that open the string at the start of `text`.
std::string_view OpeningQuotes(std::string_view text) {
  return text.substr(0, text.starts_with(std::string(3, text[0])) ? 3 : 1);
}

// The position of the last character of the string that opens at `at`.
size_t EndOfString(std::string_view text, size_t at) {
  const std::string_view quotes = OpeningQuotes(text.substr(at));
  at += quotes.size();
  while (at < text.size() && !text.substr(at).starts_with(quotes)) {
    at += quotes[0] == '"' && text[at] == '\\' ? 2 : 1;
  }
  // A multi-line string may itself end in quotes.
  const size_t end = quotes.size() == 1 ? at + 1 : text.find_first_not_of(quotes[0], at);
  return std::min(end, text.size()) - 1;
}

bool IsAscii(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isascii); }

// Appends the string, which has its quotes, as a basic string with \U escapes for all but ASCII.
// False if it is not UTF-8, or has a backslash before such a character.
bool AppendEscaped(std::string_view string, std::string& out) {
  static constexpr LazyRE2 kCharacter = {"(?s)(.)"};
  const std::string_view quotes = OpeningQuotes(string);
  const bool is_literal = quotes[0] == '\'';
  string.remove_prefix(quotes.size());
  const bool is_closed = absl::ConsumeSuffix(&string, quotes);
  out.append(quotes.size(), '"');
  bool escaped = false;
  for (std::string_view bytes; RE2::Consume(&string, *kCharacter, &bytes);) {
    if (bytes.size() == 1) {
      if (is_literal && (bytes == "\\" || bytes == "\"")) out += '\\';
      out += bytes;
      escaped = !is_literal && !escaped && bytes == "\\";
      continue;
    }
    if (escaped) return false;
    uint32_t code = static_cast<uint8_t>(bytes[0]) & (0x7FU >> bytes.size());
    for (const char byte : bytes.substr(1)) code = code << 6 | (byte & 0x3F);
    absl::StrAppendFormat(&out, "\\U%08X", code);
  }
  if (is_closed) out.append(quotes.size(), '"');
  return string.empty();
}

absl::Status ErrorAt(std::string_view text, std::string_view name, size_t at,
                     std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat(name, ":", 1 + std::ranges::count(text.substr(0, at), '\n'), ": ", cause));
}

// The same document on the same lines, in ASCII. toml++ has undefined behaviour when it asks
// whether a character such as an accented letter is a space, so it must never see one.
absl::StatusOr<std::string> InAscii(std::string_view text, std::string_view name) {
  std::string ascii;
  for (size_t at = 0; at < text.size();) {
    const char first = text[at];
    const bool is_string = first == '"' || first == '\'';
    size_t end = is_string ? EndOfString(text, at) + 1 : at + 1;
    if (first == '#') end = std::min(text.find('\n', at), text.size());
    const std::string_view token = text.substr(at, end - at);
    if (IsAscii(token)) {
      ascii += token;
    } else if (is_string && !AppendEscaped(token, ascii)) {
      return ErrorAt(text, name, at, "invalid TOML: a string has a bad escape, or is not UTF-8");
    } else if (!is_string && first != '#') {
      return ErrorAt(
          text, name, at,
          "invalid TOML: a character that is not ASCII, such as an accent or a no-break space, "
          "must stand between quotes");
    }
    at = end;
  }
  return ascii;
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
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  if (const size_t at = FindTooDeep(text); at != std::string_view::npos) {
    return ErrorAt(text, name, at, absl::StrCat("nested deeper than the limit of ", kMaxDepth));
  }
  HONE_ASSIGN_OR_RETURN(const std::string ascii, InAscii(text, name));
  try {
    return toml::parse(ascii);
  } catch (const toml::parse_error& error) {
    return absl::InvalidArgumentError(absl::StrCat(name, ":", error.source().begin.line,
                                                   ": invalid TOML: ", error.description()));
  }
}

}  // namespace hone
