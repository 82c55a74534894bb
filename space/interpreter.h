#ifndef HONE_SPACE_INTERPRETER_H_
#define HONE_SPACE_INTERPRETER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/space/value.h"
#include "space/cell.h"
#include "space/cell_store.h"
#include "space/syntax_tree.h"

namespace hone {

// Evaluates one tree again and again. It allocates only for lists and strings.
class Interpreter {
 public:
  // `tree` must outlive the interpreter, and have no error. Each of `sharers` interpreters gets an
  // equal part of the limit on one evaluation's steps.
  explicit Interpreter(const SyntaxTree& tree, size_t sharers = 1);
  Interpreter(Interpreter&&) = default;

  // A copy of `value` that lasts as long as the interpreter.
  Cell Import(const Value& value) { return imports_.Import(value); }
  void Set(size_t slot, Cell cell) { slots_[slot] = cell; }

  // The result lasts until the next call.
  Cell Run(int node);
  // Roughly how many operations the last Run took.
  int64_t work() const { return work_; }

  // The Value of Run's result, or its error's cause.
  absl::StatusOr<Value> Export(Cell cell, int depth = 0);

 private:
  Cell Evaluate(int index) {
    const SyntaxNode& node = tree_.nodes[index];
    if (node.op <= Op::kVariable) return slots_[node.slot];
    return IsArithmetic(node.op) ? ApplyArithmetic(node) : ApplyOther(node);
  }
  Cell ApplyArithmetic(const SyntaxNode& node);
  Cell ApplyOther(const SyntaxNode& node);
  Cell ShortCircuit(const SyntaxNode& node);
  Cell Chain(const SyntaxNode& node);
  Cell Comprehend(std::span<const int> clauses, std::vector<Cell>& items);
  Cell Call(Op op, std::span<const Cell> arguments);
  Cell CombineSequences(Op op, Cell a, Cell b);
  Cell Join(Cell a, Cell b, int64_t times);
  Cell Compare(Op op, Cell a, Cell b, int depth = 0);
  Cell CompareSequences(Op op, Cell a, Cell b, int depth);
  Cell Contains(Cell sequence, Cell item);
  Cell Extreme(Op better, std::span<const Cell> items);
  Cell Range(std::span<const Cell> arguments);

  // False once the limit on one evaluation's work is passed.
  bool Spend(int64_t work);
  Cell TooMuchWork() const;
  template <typename T>
  Cell Keep(std::vector<T> items);

  const SyntaxTree& tree_;
  std::vector<Cell> slots_;
  CellStore imports_;
  CellStore temporaries_;
  const int64_t max_work_;
  int64_t work_ = 0;
};

}  // namespace hone

#endif  // HONE_SPACE_INTERPRETER_H_
