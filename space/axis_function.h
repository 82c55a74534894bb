#ifndef HONE_SPACE_AXIS_FUNCTION_H_
#define HONE_SPACE_AXIS_FUNCTION_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "space/cell.h"
#include "space/interpreter.h"
#include "space/space_data.h"
#include "space/syntax_tree.h"

namespace hone {

// An expression, or a part of one, as a function of a configuration.
class AxisFunction {
 public:
  // Every name in `tree` must be an axis or a constant of `space`. Both must outlive this.
  // `sharers` is as for an Interpreter.
  AxisFunction(const SpaceData& space, const SyntaxTree& tree, int node, size_t sharers);
  // One of the space's constraints, which share the steps of one evaluation.
  AxisFunction(const SpaceData& space, const Expression& constraint)
      : AxisFunction(space, constraint.tree(), constraint.tree().root, space.constraints.size()) {}

  // Those that it reads and that have several values, in order.
  const std::vector<size_t>& axes() const { return axes_; }

  // Reads `config` only at axes().
  Cell Evaluate(const Config& config);
  // Of the last evaluation.
  int64_t work() const { return interpreter_.work(); }

 private:
  struct Input {
    size_t slot;
    size_t axis;
    std::span<const Cell> values;
  };

  Interpreter interpreter_;
  int node_;
  std::vector<Input> inputs_;
  std::vector<size_t> axes_;
};

}  // namespace hone

#endif  // HONE_SPACE_AXIS_FUNCTION_H_
