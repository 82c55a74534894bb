#include "hone/problem/preprocessor/constant_expression.h"

#include <array>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "re2/re2.h"

namespace hone {
namespace {

constexpr int kMaxDepth = 200;

struct Integer {
  uint64_t bits = 0;
  bool is_unsigned = false;
  bool divided_by_zero = false;  // No error in an operand that is skipped.

  int64_t value() const { return static_cast<int64_t>(bits); }
};

// 0 for what is no binary operator.
int Precedence(const Token& token) {
  static constexpr auto kLevels =
      std::to_array<std::string_view>({" || ", " && ", " | ", " ^ ", " & ",
                                       " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "});
  for (size_t level = 0; level < kLevels.size(); ++level) {
    if (absl::StrContains(kLevels[level], " " + token.text + " "))
      return static_cast<int>(level) + 1;
  }
  return 0;
}

Integer Divide(const Integer& a, std::string_view op, const Integer& b, Integer result) {
  if (b.bits == 0) {
    result.divided_by_zero = true;
  } else if (result.is_unsigned) {
    result.bits = op == "/" ? a.bits / b.bits : a.bits % b.bits;
  } else if (b.value() == -1) {  // The least integer would overflow.
    result.bits = op == "/" ? -a.bits : 0;
  } else {
    result.bits = op == "/" ? a.value() / b.value() : a.value() % b.value();
  }
  return result;
}

Integer Apply(const Integer& a, std::string_view op, const Integer& b) {
  Integer result = {0, a.is_unsigned || b.is_unsigned, a.divided_by_zero || b.divided_by_zero};
  const auto truth = [&](bool holds) { return Integer{holds, false, result.divided_by_zero}; };
  const auto number = [&](uint64_t bits) {
    return Integer{bits, result.is_unsigned, result.divided_by_zero};
  };
  const bool less = result.is_unsigned ? a.bits < b.bits : a.value() < b.value();
  if (op == "||" || op == "&&") {
    if ((a.bits != 0) == (op == "||")) return {a.bits != 0, false, a.divided_by_zero};
    return truth(b.bits != 0);
  }
  if (op == "==" || op == "!=") return truth((a.bits == b.bits) == (op == "=="));
  if (op == "<" || op == ">=") return truth(less == (op == "<"));
  if (op == "<=" || op == ">") return truth((less || a.bits == b.bits) == (op == "<="));
  if (op == "/" || op == "%") return Divide(a, op, b, result);
  if (op == "<<" || op == ">>") {
    result.is_unsigned = a.is_unsigned;
    const uint64_t by = b.bits % 64;
    if (op == "<<") return number(a.bits << by);
    return number(a.is_unsigned ? a.bits >> by : static_cast<uint64_t>(a.value() >> by));
  }
  if (op == "|") return number(a.bits | b.bits);
  if (op == "^") return number(a.bits ^ b.bits);
  if (op == "&") return number(a.bits & b.bits);
  if (op == "*") return number(a.bits * b.bits);
  return number(op == "+" ? a.bits + b.bits : a.bits - b.bits);
}

class Evaluator {
 public:
  explicit Evaluator(TokenSpan tokens) : rest_(tokens) {}

  std::optional<int64_t> Evaluate() {
    const Integer result = Conditional(0);
    if (failed_ || !rest_.empty() || result.divided_by_zero) return {};
    return result.value();
  }

 private:
  bool Accept(std::string_view text) {
    if (rest_.empty() || rest_.front() != text) return false;
    rest_ = rest_.subspan(1);
    return true;
  }

  Integer Conditional(int depth) {
    const Integer condition = Binary(1, depth);
    if (failed_ || !Accept("?")) return condition;
    const Integer first = Conditional(depth + 1);
    failed_ |= !Accept(":");
    const Integer second = Conditional(depth + 1);
    const Integer& chosen = condition.bits != 0 ? first : second;
    return {chosen.bits, first.is_unsigned || second.is_unsigned,
            condition.divided_by_zero || chosen.divided_by_zero};
  }

  Integer Binary(int lowest, int depth) {
    Integer left = Unary(depth);
    while (!failed_ && !rest_.empty() && Precedence(rest_.front()) >= lowest) {
      const Token& op = std::exchange(rest_, rest_.subspan(1)).front();
      left = Apply(left, op.text, Binary(Precedence(op) + 1, depth + 1));
    }
    return left;
  }

  Integer Unary(int depth) {
    failed_ |= depth > kMaxDepth || rest_.empty();
    if (failed_) return {};
    if (Accept("+")) return Unary(depth + 1);
    if (Accept("-")) return Apply({}, "-", Unary(depth + 1));
    if (Accept("!")) return Apply({}, "==", Unary(depth + 1));
    if (Accept("~")) return Apply({~uint64_t{0}}, "^", Unary(depth + 1));
    if (Accept("(")) {
      const Integer inner = Conditional(depth + 1);
      failed_ |= !Accept(")");
      return inner;
    }
    return Literal(std::exchange(rest_, rest_.subspan(1)).front().text);
  }

  Integer Literal(const std::string& text) {
    static constexpr LazyRE2 kInteger = {"(0[xX][[:xdigit:]]+|[0-9]+)[lL]*([uU]?)[lL]*"};
    if (text.size() == 3 && text.starts_with('\'')) return {static_cast<uint64_t>(text[1])};
    uint64_t bits = 0;
    std::string suffix;
    failed_ |= !RE2::FullMatch(text, *kInteger, RE2::CRadix(&bits), &suffix);
    return {bits, !suffix.empty() || bits > std::numeric_limits<int64_t>::max()};
  }

  TokenSpan rest_;
  bool failed_ = false;
};

}  // namespace

std::optional<int64_t> EvaluateConstant(TokenSpan tokens) { return Evaluator(tokens).Evaluate(); }

}  // namespace hone
