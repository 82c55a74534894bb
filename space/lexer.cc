#include "space/lexer.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace hone {
namespace {

constexpr std::string_view kKeywords[] = {"and", "or", "not", "in", "if", "else", "for"};
constexpr std::string_view kPairs[] = {"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};

bool IsNameCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

Lexeme Literal(std::string_view text, Value value) {
  return {.kind = Lexeme::Kind::kLiteral, .text = text, .value = std::move(value)};
}

Lexeme Mistake(std::string_view text, std::string message) {
  return {.kind = Lexeme::Kind::kError, .text = text, .value = std::move(message)};
}

template <typename Number, typename... Base>
Lexeme Convert(std::string_view text, std::string_view digits, Base... base) {
  Number number = 0;
  const char* const begin = digits.data();
  const char* const end = begin + digits.size();
  const auto [stop, error] = std::from_chars(begin, end, number, base...);
  if (stop != end || digits.empty()) return Mistake(text, absl::StrCat(text, " is not a number"));
  if (error != std::errc()) return Mistake(text, absl::StrCat(text, " overflows 64 bits"));
  return Literal(text, number);
}

int BaseOf(std::string_view number) {
  if (absl::StartsWithIgnoreCase(number, "0x")) return 16;
  if (absl::StartsWithIgnoreCase(number, "0o")) return 8;
  return absl::StartsWithIgnoreCase(number, "0b") ? 2 : 10;
}

Lexeme ReadNumber(std::string_view rest) {
  const int base = BaseOf(rest);
  std::string digits;
  size_t length = 0;
  for (; length < rest.size(); ++length) {
    const char c = rest[length];
    const bool exponent_sign = base == 10 && (c == '+' || c == '-') && digits.ends_with('e');
    if (!IsNameCharacter(c) && c != '.' && !exponent_sign) break;
    if (c != '_') digits += absl::ascii_tolower(c);
  }
  const std::string_view text = rest.substr(0, length);
  if (base != 10) return Convert<int64_t>(text, digits.substr(2), base);
  if (digits.find_first_of(".e") != std::string::npos) return Convert<double>(text, digits);
  if (digits.starts_with('0') && digits.find_first_not_of('0') != std::string::npos) {
    return Mistake(text, absl::StrCat(text, " starts with a zero, which could mean octal"));
  }
  return Convert<int64_t>(text, digits);
}

Lexeme ReadString(std::string_view rest) {
  size_t close = 1;
  while (close < rest.size() && rest[close] != rest[0]) close += rest[close] == '\\' ? 2 : 1;
  if (close >= rest.size()) return Mistake(rest, "a string lacks its closing quote");
  const std::string_view text = rest.substr(0, close + 1);
  std::string value;
  if (!absl::CUnescape(rest.substr(1, close - 1), &value)) {
    return Mistake(text, "a string has an unknown escape (write a backslash as \\\\)");
  }
  return Literal(text, std::move(value));
}

Lexeme ReadWord(std::string_view rest) {
  const std::string_view word =
      rest.substr(0, std::ranges::find_if_not(rest, IsNameCharacter) - rest.begin());
  if (word == "True" || word == "true") return Literal(word, true);
  if (word == "False" || word == "false") return Literal(word, false);
  const bool keyword = std::ranges::count(kKeywords, word) > 0;
  return {.kind = keyword ? Lexeme::Kind::kSymbol : Lexeme::Kind::kName, .text = word};
}

Lexeme ReadFirst(std::string_view rest) {
  if (rest.empty()) return {};
  const char first = rest[0];
  const bool fraction = first == '.' && rest.size() > 1 && absl::ascii_isdigit(rest[1]);
  if (absl::ascii_isdigit(first) || fraction) return ReadNumber(rest);
  if (first == '"' || first == '\'') return ReadString(rest);
  if (IsNameCharacter(first)) return ReadWord(rest);
  if (!absl::ascii_isgraph(first)) {
    return Mistake(rest.substr(0, 1),
                   "a character that is not printable ASCII, such as a curly quote or a "
                   "no-break space");
  }
  const bool pair = std::ranges::count(kPairs, rest.substr(0, 2)) > 0;
  return {.kind = Lexeme::Kind::kSymbol, .text = rest.substr(0, pair ? 2 : 1)};
}

}  // namespace

Lexeme ReadLexeme(std::string_view text, size_t position) {
  const std::string_view rest = absl::StripLeadingAsciiWhitespace(text.substr(position));
  Lexeme token = ReadFirst(rest);
  token.end = text.size() - rest.size() + token.text.size();
  return token;
}

}  // namespace hone
