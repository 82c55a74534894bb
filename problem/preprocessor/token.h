#ifndef HONE_PROBLEM_PREPROCESSOR_TOKEN_H_
#define HONE_PROBLEM_PREPROCESSOR_TOKEN_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

// A preprocessing token of C. OpenCL C, GLSL and HLSL have the same.
struct Token {
  enum class Kind : uint8_t {
    kName,
    kNumber,
    kQuoted,
    kSymbol,
    // Only inside the preprocessor:
    kEndOfMacro,
    kCondition,
  };

  bool operator==(std::string_view other) const { return text == other; }
  bool is_name() const { return kind == Kind::kName; }

  Kind kind = Kind::kSymbol;
  std::string text;
  // The macro that stands for this token alone, as TILE does for 16 after `#define TILE (16)`.
  std::string macro;
  bool follows_space = false;
  bool never_expands = false;  // It named a macro inside that macro's own expansion.
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

// A line after continued lines are joined and comments are removed.
struct TokenLine {
  int number = 1;       // Of its first line in the text.
  int next_number = 2;  // Of the line that follows it.
  Tokens tokens;
};

// The lines that have tokens. Any text has some reading, so nothing is an error.
std::vector<TokenLine> Tokenize(std::string_view text);

// The tokens as text, with spaces where they had some.
std::string Spelling(TokenSpan tokens);

// The position of the bracket that closes the one at `open`, or the size if none does.
size_t ClosingBracket(TokenSpan tokens, size_t open);

// What lies between the bracket at `open` and the one that closes it.
TokenSpan InsideBrackets(TokenSpan tokens, size_t open);

// Splits at each `separator` outside brackets. No tokens give no parts.
std::vector<TokenSpan> SplitTokens(TokenSpan tokens, std::string_view separator);

}  // namespace hone

#endif  // HONE_PROBLEM_PREPROCESSOR_TOKEN_H_
