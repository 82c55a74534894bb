#include "hone/problem/outline/c_syntax.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/problem/preprocessor/constant_expression.h"

namespace hone {
namespace {

bool Opens(const Token& token) { return token == "(" || token == "[" || token == "{"; }

class ScopeSplitter {
 public:
  explicit ScopeSplitter(TokenSpan tokens) : tokens_(tokens) {}

  ScopeContents Split() && {
    for (; at_ < tokens_.size(); ++at_) {
      if (!EndsDefinition()) continue;
      start_ = at_ + 1;
      head_ = {};
    }
    return std::move(contents_);
  }

 private:
  // What the present definition has shown so far.
  struct Head {
    const Token* name = nullptr;  // The last that could be a function's.
    std::optional<TokenSpan> parameters;
    TokenSpan template_parameters;
    bool is_operator = false;
    bool is_variable = false;
  };

  TokenSpan Before() const { return tokens_.subspan(start_, at_ - start_); }

  // Moves past any brackets that open here.
  bool EndsDefinition() {
    const Token& token = tokens_[at_];
    const TokenSpan before = Before();
    if (token == "{") return EnterScope(before) || TakeBraces(before);
    if (token == "}") {
      if (scopes_.size() > 1) scopes_.pop_back();
      return true;
    }
    if (token == ";") {
      if (head_.parameters || before.empty()) return true;
      contents_.declarations.push_back(before);
      if (!scopes_.back().empty()) contents_.in_namespace.insert(before.data());
      return true;
    }
    if (token == ":" && before.size() == 1 && IsOneOf(before[0], " public protected private "))
      return true;
    if (!head_.parameters && !head_.is_variable) ReadHead();
    if (Opens(tokens_[at_])) SkipBrackets();
    return false;
  }

  void SkipBrackets() { at_ = std::min(ClosingBracket(tokens_, at_), tokens_.size() - 1); }

  void ReadHead() {
    const Token& token = tokens_[at_];
    if (token == "(") {
      const TokenSpan inside = InsideBrackets(tokens_, at_);
      head_.is_variable = !inside.empty() && inside[0] == "*";  // As in `float (*rows)[4]`.
      if (head_.name != nullptr && !head_.is_variable) head_.parameters = inside;
    } else if (head_.is_operator) {
      return;
    } else if (token == "<" && head_.name != nullptr) {
      const size_t end = PastAngles(tokens_, at_);
      if (*head_.name == "template") head_.template_parameters = tokens_.subspan(at_, end - at_);
      at_ = end - 1;
    } else {
      head_.is_variable = token == "=";
      head_.is_operator = token == "operator";
      head_.name = token.is_name() && !IsAttribute(token) ? &token : nullptr;
    }
  }

  bool EnterScope(TokenSpan before) {
    constexpr size_t kLongestScope = 256;  // Each function has a copy.
    if (!before.empty() && before[0] == "inline") before = before.subspan(1);
    const bool is_linkage =
        before.size() == 2 && before[0] == "extern" && before[1].kind == Token::Kind::kQuoted;
    if (!is_linkage && (before.empty() || before[0] != "namespace")) return false;
    std::string scope = scopes_.back();
    if (!is_linkage && before.size() > 1)
      absl::StrAppend(&scope, Spelling(before.subspan(1)), "::");
    if (scope.size() > kLongestScope) {
      SkipBrackets();
    } else {
      scopes_.push_back(std::move(scope));
    }
    return true;
  }

  // False for those of a type or a value, after which the declaration goes on.
  bool TakeBraces(TokenSpan before) {
    SkipBrackets();
    // A constructor seems to end at its first initializer with braces. This drops the rest of it.
    if (!head_.parameters) return before.empty() || before[0] == ",";
    contents_.functions.push_back({scopes_.back(), head_.name->text,
                                   tokens_.subspan(start_, at_ + 1 - start_), before,
                                   *head_.parameters, head_.template_parameters});
    return true;
  }

  const TokenSpan tokens_;
  size_t start_ = 0;
  size_t at_ = 0;
  Head head_;
  std::vector<std::string> scopes_ = {""};
  ScopeContents contents_;
};

}  // namespace

bool IsOneOf(const Token& token, std::string_view words) {
  return absl::StrContains(words, absl::StrCat(" ", token.text, " "));
}

bool HasToken(TokenSpan tokens, std::string_view text) {
  return std::ranges::find(tokens, text, &Token::text) != tokens.end();
}

bool IsAttribute(const Token& token) {
  return IsOneOf(token,
                 " __attribute__ __declspec _Pragma alignas decltype static_assert layout register "
                 "__align__ __builtin_align__ __cluster_dims__ __launch_bounds__ __maxnreg__ ");
}

size_t PastAngles(TokenSpan tokens, size_t open) {
  int depth = 0;
  for (size_t at = open; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (token == ";" || token == "{" || token == "}") return at;
    if (Opens(token)) at = ClosingBracket(tokens, at);
    if (token == "<") ++depth;
    if (token == ">" || token == ">>") depth -= static_cast<int>(token.text.size());
    if (depth <= 0) return at + 1;
  }
  return tokens.size();
}

std::vector<TokenSpan> SplitList(TokenSpan tokens) {
  std::vector<TokenSpan> parts;
  size_t start = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (Opens(tokens[at])) {
      at = ClosingBracket(tokens, at);
    } else if (tokens[at] == "<") {
      at = PastAngles(tokens, at) - 1;
    } else if (tokens[at] == ",") {
      parts.push_back(tokens.subspan(start, at - start));
      start = at + 1;
    }
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start));
  return parts;
}

ScopeContents SplitScope(TokenSpan tokens) { return ScopeSplitter(tokens).Split(); }

void IntegerConstants::Declare(TokenSpan declaration) {
  if (!declaration.empty() && declaration[0] == "enum") {
    const auto body = std::ranges::find(declaration, std::string_view("{"), &Token::text);
    declaration = InsideBrackets(declaration, body - declaration.begin());
  } else if (!HasToken(declaration, "const") && !HasToken(declaration, "constexpr")) {
    return;
  }
  for (const TokenSpan item : SplitTokens(declaration, ",")) {
    const std::vector<TokenSpan> sides = SplitTokens(item, "=");
    if (sides.size() != 2 || sides[0].empty() || !sides[0].back().is_name()) continue;
    if (const std::optional<int64_t> value = Evaluate(sides[1]))
      values_.insert_or_assign(sides[0].back().text, *value);
  }
}

std::optional<int64_t> IntegerConstants::Evaluate(TokenSpan expression) const {
  Tokens numbers;
  for (const Token& token : expression) {
    const auto found = values_.find(token.text);
    if (found == values_.end()) {
      numbers.push_back(token);
      continue;
    }
    const std::vector<TokenLine> value = Tokenize(absl::StrCat("(", found->second, ")"));
    numbers.insert(numbers.end(), value[0].tokens.begin(), value[0].tokens.end());
  }
  return EvaluateConstant(numbers);
}

}  // namespace hone
