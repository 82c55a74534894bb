#ifndef HONE_SPACE_LEXER_H_
#define HONE_SPACE_LEXER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "hone/space/value.h"

namespace hone {

struct Lexeme {
  // Keywords count as symbols.
  enum class Kind : uint8_t { kEnd, kName, kSymbol, kLiteral, kError };

  Kind kind = Kind::kEnd;
  std::string_view text;
  size_t end = 0;  // Where the next token's search begins.
  Value value;     // A literal's value, or an error's message.
};

// The first token of an expression's text at or after `position`.
Lexeme ReadLexeme(std::string_view text, size_t position);

}  // namespace hone

#endif  // HONE_SPACE_LEXER_H_
