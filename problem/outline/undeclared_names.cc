#include "hone/problem/outline/undeclared_names.h"

#include <cstddef>
#include <map>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "re2/re2.h"

namespace hone {
namespace {

// Upper case, or one of Kernel Tuner's usual parameters.
bool LooksLikeMacro(const Token& token) {
  static constexpr LazyRE2 kName = {
      R"([A-Z][A-Z0-9_]*|(block_size|tile_size|loop_unroll_factor)\w*)"};
  return token.is_name() && RE2::FullMatch(token.text, *kName) && !IsBuiltInMacro(token.text);
}

// `words` has a space around each.
bool IsOneOf(const Token& token, std::string_view words) {
  return absl::StrContains(words, absl::StrCat(" ", token.text, " "));
}

bool IsQualifier(const Token& token) {
  return IsOneOf(
      token,
      " const volatile global __global local __local constant __constant private __private ");
}

// Tells a name's use from the tokens around it, without knowing which names are types.
class NameScanner {
 public:
  explicit NameScanner(TokenSpan tokens) : tokens_(tokens) {}

  std::vector<UndeclaredName> Scan() {
    std::vector<UndeclaredName> used;
    std::map<std::string, size_t> positions;
    std::set<std::string> declared;
    for (at_ = 0; at_ < std::ssize(tokens_); ++at_) {
      TrackBrackets();
      if (!LooksLikeMacro(At(0)) || IsOneOf(At(-1), " . -> :: ")) continue;
      if (IsDeclaration()) declared.insert(At(0).text);
      const auto [position, is_new] = positions.try_emplace(At(0).text, used.size());
      if (is_new) used.push_back({At(0).text});
      used[position->second].is_number &= !IsTypeOrFunction();
    }
    std::erase_if(used, [&](const UndeclaredName& each) { return declared.contains(each.name); });
    return used;
  }

 private:
  // What the innermost open bracket holds.
  enum class Scope : uint8_t { kStatements, kEnumerators, kParameters, kExpressions };

  const Token& At(ptrdiff_t offset) const {
    const ptrdiff_t position = at_ + offset;
    return position < 0 || position >= std::ssize(tokens_) ? end_ : tokens_[position];
  }

  void TrackBrackets() {
    if (At(0) == "{") {
      const bool is_list = At(-1) == "=" || scopes_.back() == Scope::kExpressions;
      scopes_.push_back(At(-1) == "enum" || At(-2) == "enum" ? Scope::kEnumerators
                        : is_list                            ? Scope::kExpressions
                                                             : Scope::kStatements);
    } else if (At(0) == "(" || At(0) == "[") {
      const bool follows_function_name = scopes_.size() == 1 && At(0) == "(" && At(-1).is_name() &&
                                         !IsOneOf(At(-1), " layout __attribute__ ") &&
                                         At(-2) != "=";
      scopes_.push_back(follows_function_name ? Scope::kParameters : Scope::kExpressions);
    } else if (IsOneOf(At(0), " ) ] } ") && scopes_.size() > 1) {
      scopes_.pop_back();
    }
  }

  // Whether the name at `offset` is the first of a declaration's type.
  bool StartsType(ptrdiff_t offset) const {
    return IsQualifier(At(offset - 1)) || IsOneOf(At(offset - 1), " ; { } struct typedef ") ||
           scopes_.back() == Scope::kParameters;
  }

  bool IsDeclaration() const {
    if (At(1) == "=") return true;
    if (scopes_.back() == Scope::kEnumerators) return IsOneOf(At(-1), " { , ");
    if (!IsOneOf(At(1), " ; , ) [ ( { : ")) return false;
    if (At(-1).is_name()) return !IsOneOf(At(-1), " return else case do sizeof ");
    if (At(-1) == "*" && At(-2) == ",") return scopes_.back() == Scope::kStatements;
    if (At(-1) == "*")
      return At(-2).is_name() && (StartsType(-2) || At(-3).is_name()) && At(-3) != "return";
    if (At(-1) == ">") return scopes_.size() == 1 || scopes_.back() == Scope::kParameters;
    return IsOneOf(At(-1), " } , ") && scopes_.back() == Scope::kStatements && At(1) != "(";
  }

  bool IsTypeOrFunction() const {
    if (At(1).is_name() || At(1) == "(") return true;
    if (At(1) == "*") return StartsType(0) || At(2) == ")";
    // A cast.
    return At(-1) == "(" && At(1) == ")" && !At(-2).is_name() &&
           (At(2).kind != Token::Kind::kSymbol || At(2) == "(");
  }

  TokenSpan tokens_;
  ptrdiff_t at_ = 0;
  std::vector<Scope> scopes_ = {Scope::kStatements};
  const Token end_ = {.text = ";"};
};

}  // namespace

bool IsBuiltInMacro(std::string_view name) {
  static constexpr LazyRE2 kBuiltIn = {
      R"((_|(CLK?|cl|GL|SV|FLT|DBL|HALF|M|FP|HONE|ATOMIC)_)\w+|[US]?(CHAR|SHRT|INT|LONG)_(MIN|MAX|BIT)|)"
      "MAXFLOAT|HUGE_VALF?|INFINITY|NAN|NULL|VULKAN|true|false"};
  return RE2::FullMatch(name, *kBuiltIn);
}

std::vector<UndeclaredName> UndeclaredNames(TokenSpan tokens) { return NameScanner(tokens).Scan(); }

}  // namespace hone
