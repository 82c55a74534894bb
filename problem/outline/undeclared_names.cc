#include "hone/problem/outline/undeclared_names.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>

#include "hone/problem/outline/c_syntax.h"
#include "re2/re2.h"

namespace hone {
namespace {

// Upper case, or one of Kernel Tuner's usual parameters.
bool LooksLikeMacro(const Token& token) {
  static constexpr LazyRE2 kName = {
      R"([A-Z][A-Z0-9_]*|(block_size|tile_size|loop_unroll_factor)\w*)"};
  return token.is_name() && RE2::FullMatch(token.text, *kName) && !IsBuiltInMacro(token.text);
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
  enum class Scope : uint8_t {
    kDefinitions,  // As a file, a namespace or a struct does.
    kStatements,
    kEnumerators,
    kParameters,
    kExpressions,
  };

  // What has come since the last semicolon or brace.
  struct Statement {
    bool has_parameters = false;
    bool has_enum = false;
    bool has_value = false;
    int open_angles = 0;
  };

  const Token& At(ptrdiff_t offset) const {
    const ptrdiff_t position = at_ + offset;
    return position < 0 || position >= std::ssize(tokens_) ? end_ : tokens_[position];
  }

  Scope ScopeOfBraces() const {
    if (statement_.has_enum && !statement_.has_parameters && At(-1) != "=")
      return Scope::kEnumerators;
    if (At(-1) == "=" || scopes_.back() == Scope::kExpressions) return Scope::kExpressions;
    return scopes_.back() == Scope::kDefinitions && !statement_.has_parameters ? Scope::kDefinitions
                                                                               : Scope::kStatements;
  }

  void TrackBrackets() {
    if (At(0) == "{") {
      scopes_.push_back(ScopeOfBraces());
    } else if (At(0) == "(" || At(0) == "[") {
      const bool follows_function_name =
          scopes_.back() == Scope::kDefinitions && At(0) == "(" &&
          (At(-1).is_name() || At(-2) == "operator" || At(-1) == ">" || At(-3) == "operator") &&
          !IsAttribute(At(-1)) && !statement_.has_value;
      scopes_.push_back(follows_function_name ? Scope::kParameters : Scope::kExpressions);
      statement_.has_parameters |= follows_function_name;
    } else if (IsOneOf(At(0), " ) ] } ") && scopes_.size() > 1) {
      scopes_.pop_back();
    }
    statement_.has_enum |= At(0) == "enum";
    statement_.has_value |= At(0) == "=" && statement_.open_angles == 0 && At(-1) != "operator";
    if (At(0) == "<") ++statement_.open_angles;
    if (At(0) == ">" || At(0) == ">>")
      statement_.open_angles =
          std::max(0, statement_.open_angles - static_cast<int>(At(0).text.size()));
    if (IsOneOf(At(0), " ; { } ")) statement_ = {};
  }

  // Whether the name at `offset` is the first of a declaration's type.
  bool StartsType(ptrdiff_t offset) const {
    return IsQualifier(At(offset - 1)) || IsOneOf(At(offset - 1), " ; { } struct typedef ") ||
           scopes_.back() == Scope::kParameters;
  }

  bool IsDeclaration() const {
    if (At(1) == "=") return true;
    if (scopes_.back() == Scope::kEnumerators) return IsOneOf(At(-1), " { , ");
    if (At(-1).is_name() && IsOneOf(At(1), " ; , ) [ ( { : > < "))
      return !IsOneOf(At(-1), " return else case do sizeof ") &&
             (At(1) != ">" || !IsQualifier(At(-1)));
    if (!IsOneOf(At(1), " ; , ) [ ( { : ")) return false;
    const Scope scope = scopes_.back();
    const bool is_between_statements =
        (scope == Scope::kDefinitions || scope == Scope::kStatements) &&
        statement_.open_angles == 0;
    if (At(-1) == "*" && At(-2) == ",") return is_between_statements;
    if (At(-1) == "*" && At(-2).is_name())
      return (StartsType(-2) || At(-3).is_name() || At(-3) == "::") && At(-3) != "return";
    if (IsOneOf(At(-1), " > >> * & ... ")) {
      return scope == Scope::kParameters ||
             (scope == Scope::kDefinitions && !statement_.has_value && At(-1) != "*");
    }
    return IsOneOf(At(-1), " } , ") && is_between_statements && At(1) != "(";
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
  std::vector<Scope> scopes_ = {Scope::kDefinitions};
  Statement statement_;
  const Token end_ = {.text = ";"};
};

}  // namespace

bool IsBuiltInMacro(std::string_view name) {
  static constexpr LazyRE2 kBuiltIn = {
      R"((_|(CLK?|cl|GL|SV|FLT|DBL|HALF|M|FP|HONE|ATOMIC|EXIT)_)\w+|)"
      R"((CU(B|BLAS|DART|DNN|FFT|RAND|SPARSE)?|NV)_\w+|)"
      R"(([US]?(CHAR|SHRT|INT\d*|L?LONG)|SIZE|RAND)_(MIN|MAX|BIT|C)|CUDA_VERSION|FILE|)"
      "MAXFLOAT|HUGE_VALF?|INFINITY|NAN|NULL|VULKAN|true|false"};
  return RE2::FullMatch(name, *kBuiltIn);
}

std::vector<UndeclaredName> UndeclaredNames(TokenSpan tokens) { return NameScanner(tokens).Scan(); }

}  // namespace hone
