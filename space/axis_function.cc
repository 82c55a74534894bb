#include "space/axis_function.h"

#include <algorithm>
#include <set>

namespace hone {
namespace {

void CollectInputs(const SyntaxTree& tree, int index, std::set<size_t>& slots) {
  const SyntaxNode& node = tree.nodes[index];
  if (node.op == Op::kVariable && tree.slots[node.slot].is_input()) slots.insert(node.slot);
  for (const int operand : node.operands) CollectInputs(tree, operand, slots);
}

}  // namespace

AxisFunction::AxisFunction(const SpaceData& space, const SyntaxTree& tree, int node, size_t sharers)
    : interpreter_(tree, sharers), node_(node) {
  std::set<size_t> slots;
  CollectInputs(tree, node, slots);
  for (const size_t index : slots) {
    const Slot& slot = tree.slots[index];
    const size_t axis = std::ranges::find(space.axes, slot.name, &Axis::name) - space.axes.begin();
    if (axis == space.axes.size() || slot.kind == Slot::Kind::kWholeInput) {
      interpreter_.Set(index, space.named_cells.at(slot.name));
    } else if (const std::span<const Cell> values = space.axis_cells[axis]; values.size() == 1) {
      interpreter_.Set(index, values[0]);
    } else {
      inputs_.push_back({index, axis, values});
      axes_.push_back(axis);
    }
  }
  std::ranges::sort(axes_);
}

Cell AxisFunction::Evaluate(const Config& config) {
  for (const Input& input : inputs_) interpreter_.Set(input.slot, input.values[config[input.axis]]);
  return interpreter_.Run(node_);
}

}  // namespace hone
