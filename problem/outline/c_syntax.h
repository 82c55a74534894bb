#ifndef HONE_PROBLEM_OUTLINE_C_SYNTAX_H_
#define HONE_PROBLEM_OUTLINE_C_SYNTAX_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "hone/problem/preprocessor/token.h"

// Takes preprocessed code of C's family apart, without knowing which names are types.

namespace hone {

// `words` has a space around each.
bool IsOneOf(const Token& token, std::string_view words);

bool HasToken(TokenSpan tokens, std::string_view text);

// Whether it is a word such as __launch_bounds__, whose brackets hold no function's parameters.
bool IsAttribute(const Token& token);

// The position after the `>` that closes the `<` at `open`, or of the token that shows that none
// does.
size_t PastAngles(TokenSpan tokens, size_t open);

// Splits at each comma that is outside brackets and outside a template's arguments.
std::vector<TokenSpan> SplitList(TokenSpan tokens);

struct FunctionText {
  std::string scope;  // Such as "blas::", or empty.
  std::string name;
  TokenSpan whole;
  TokenSpan head;  // All before the body.
  TokenSpan parameters;
  TokenSpan template_parameters;  // With their angle brackets.
};

// What a file or a struct holds, with namespaces and `extern "C" { }` opened up.
struct ScopeContents {
  std::vector<FunctionText> functions;  // Those that have a body.
  std::vector<TokenSpan> declarations;  // What is no function, each without its semicolon.
  std::set<const Token*> in_namespace;  // The start of each declaration in a named namespace.
};

ScopeContents SplitScope(TokenSpan tokens);

// The integers that declarations such as `constexpr int kTile = 4;` and `enum { kTile = 4 };` name.
class IntegerConstants {
 public:
  // Ignores any other declaration.
  void Declare(TokenSpan declaration);

  std::optional<int64_t> Evaluate(TokenSpan expression) const;

 private:
  std::map<std::string, int64_t> values_;
};

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_C_SYNTAX_H_
