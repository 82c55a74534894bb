#ifndef HONE_SPACE_EXPRESSION_H_
#define HONE_SPACE_EXPRESSION_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/space/value.h"

namespace hone {

struct SyntaxTree;

// Evaluations that are given one of these have a limit on their steps together, besides their own.
struct StepCount {
  int64_t steps = 0;
};

// An expression in a subset of Python. Immutable, cheap to copy, and safe to share among threads.
//
// Construction never fails, so that C++ callers can write `{"GROUP * ITEMS <= 1024"}`: a syntax
// error comes back from Check() and from every evaluation. All errors are kInvalidArgument, and
// read: ORIGIN "TEXT": cause.
class Expression {
 public:
  // `origin` says where the text stands and what it is, such as `gemm.toml:12: constraint`.
  Expression(std::string text, std::string origin = "expression");
  Expression(const char* text) : Expression(std::string(text)) {}
  // The expression that evaluates to `value`.
  static Expression Literal(const Value& value, std::string origin = "expression");

  const std::string& text() const;
  const std::string& origin() const;
  // The variables it reads, sorted.
  const std::vector<std::string>& names() const;

  // Reports a syntax error, an unknown function, or a variable that is not among `known`.
  absl::Status Check(const std::vector<std::string>& known) const;

  absl::StatusOr<Value> Evaluate(const Bindings& variables, StepCount* count = nullptr) const;
  // By Python's rules of truth.
  absl::StatusOr<bool> EvaluateCondition(const Bindings& variables,
                                         StepCount* count = nullptr) const;
  // An error unless the result is a whole number from `lowest` to `highest`.
  absl::StatusOr<int64_t> EvaluateInteger(const Bindings& variables, int64_t lowest,
                                          int64_t highest, StepCount* count = nullptr) const;
  // Evaluates for `index` = 0 .. count - 1 and hands each result to `sink`, at a few nanoseconds
  // per operation. Stops at the first error, the sink's included.
  absl::Status EvaluateEach(const Bindings& variables, const std::string& index, int64_t count,
                            const std::function<absl::Status(int64_t, const Value&)>& sink) const;

  // An error about this expression, in the form above.
  absl::Status Error(std::string_view cause) const;

  const SyntaxTree& tree() const { return *tree_; }

 private:
  std::shared_ptr<const SyntaxTree> tree_;
};

}  // namespace hone

#endif  // HONE_SPACE_EXPRESSION_H_
