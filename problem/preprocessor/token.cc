#include "hone/problem/preprocessor/token.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"

namespace hone {
namespace {

// Clang takes letters of any script in names.
bool IsWordCharacter(char c) {
  return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c);
}

size_t NumberLength(std::string_view text) {
  size_t end = 1;
  while (end < text.size() &&
         (IsWordCharacter(text[end]) || text[end] == '.' ||
          (absl::StrContains("+-", text[end]) && absl::StrContains("eEpP", text[end - 1])))) {
    ++end;
  }
  return end;
}

// One that is never closed ends with its line.
size_t QuotedLength(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return end < text.size() && text[end] == text[0] ? end + 1 : std::min(end, text.size());
}

size_t SymbolLength(std::string_view text) {
  for (const std::string_view symbol :
       {"<<=", ">>=", "...", "##", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
        "++",  "--",  "->",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::"}) {
    if (text[0] == symbol[0] && text.starts_with(symbol)) return symbol.size();
  }
  return 1;
}

Token FirstToken(std::string_view text) {
  const auto take = [&](Token::Kind kind, size_t length) {
    return Token{.kind = kind, .text = std::string(text.substr(0, length))};
  };
  if (absl::ascii_isdigit(text[0]) ||
      (text[0] == '.' && text.size() > 1 && absl::ascii_isdigit(text[1]))) {
    return take(Token::Kind::kNumber, NumberLength(text));
  }
  if (IsWordCharacter(text[0])) {
    return take(Token::Kind::kName, std::ranges::find_if_not(text, IsWordCharacter) - text.begin());
  }
  if (text[0] == '"' || text[0] == '\'') return take(Token::Kind::kQuoted, QuotedLength(text));
  return take(Token::Kind::kSymbol, SymbolLength(text));
}

// Joins continued lines. The line breaks that it takes out follow the joined line, so later lines
// keep their numbers.
std::string JoinLines(std::string_view text) {
  std::string joined;
  size_t breaks = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t next = text[at] == '\\' ? text.find_first_not_of(" \t", at + 1) : at;
    if (text[at] == '\\' && next < text.size() && text[next] == '\n') {
      ++breaks;
      at = next;
    } else {
      joined.append(text[at] == '\n' ? 1 + std::exchange(breaks, 0) : 1, text[at]);
    }
  }
  return joined;
}

int Nesting(const Token& token) {
  if (token.kind != Token::Kind::kSymbol || token.text.size() != 1) return 0;
  return absl::StrContains("([{", token.text[0]) - absl::StrContains(")]}", token.text[0]);
}

}  // namespace

std::vector<TokenLine> Tokenize(std::string_view text) {
  // Code that is copied from a web page may have no-break spaces, which Clang allows too.
  const std::string joined = JoinLines(absl::StrReplaceAll(text, {{"\u00a0", " "}})) + "\n";
  std::vector<TokenLine> lines;
  TokenLine line;
  int number = 1;
  bool follows_space = true;
  for (std::string_view rest = joined; !rest.empty();) {
    size_t length = 1;
    const bool had_space = std::exchange(follows_space, true);
    if (rest[0] == '\n') {
      line.next_number = ++number;
      if (!line.tokens.empty()) lines.push_back(std::move(line));
      line = {.number = number};
    } else if (rest.starts_with("//")) {
      length = rest.find('\n');
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size() - 3) + 2;
      number += static_cast<int>(std::ranges::count(rest.substr(0, length), '\n'));
    } else if (!absl::ascii_isspace(rest[0])) {
      line.tokens.push_back(FirstToken(rest));
      line.tokens.back().follows_space = had_space;
      length = line.tokens.back().text.size();
      follows_space = false;
    }
    rest.remove_prefix(length);
  }
  return lines;
}

std::string Spelling(TokenSpan tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.follows_space && !text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

size_t ClosingBracket(TokenSpan tokens, size_t open) {
  int depth = 0;
  for (size_t at = open; at < tokens.size(); ++at) {
    depth += Nesting(tokens[at]);
    if (depth == 0) return at;
  }
  return tokens.size();
}

TokenSpan InsideBrackets(TokenSpan tokens, size_t open) {
  if (open >= tokens.size() || Nesting(tokens[open]) <= 0) return {};
  return tokens.subspan(open + 1, ClosingBracket(tokens, open) - open - 1);
}

std::vector<TokenSpan> SplitTokens(TokenSpan tokens, std::string_view separator) {
  std::vector<TokenSpan> parts;
  size_t start = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (Nesting(tokens[at]) > 0) {
      at = ClosingBracket(tokens, at);
    } else if (tokens[at] == separator) {
      parts.push_back(tokens.subspan(start, at - start));
      start = at + 1;
    }
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start));
  return parts;
}

}  // namespace hone
