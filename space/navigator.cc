#include "hone/space/navigator.h"

#include <cmath>
#include <cstdint>
#include <utility>

#include "space/axis_function.h"
#include "space/solver.h"
#include "space/space_data.h"
#include "space/syntax_tree.h"

namespace hone {
namespace {

constexpr int64_t kMaxSearchWork = 200'000'000;
constexpr size_t kMaxQuantities = 32;
// A model asks about thousands of configurations for each trial, so a costly quantity is left out.
constexpr size_t kQuantitySharers = 1000;

// The outermost calculations in a condition. Of `a % b`, a and b say more than the remainder.
void CollectTerms(const SyntaxTree& tree, int index, std::vector<int>& terms) {
  const SyntaxNode& node = tree.nodes[index];
  if (node.op == Op::kComprehension) return;
  if (IsArithmetic(node.op) && node.op != Op::kModulo) return terms.push_back(index);
  for (const int operand : node.operands) CollectTerms(tree, operand, terms);
}

}  // namespace

Navigator::Navigator(Space space) : space_(std::move(space)) {
  const SpaceData& data = *space_.data_;
  if (!data.listed) solver_ = std::make_unique<Solver>(data);
  const auto add = [&](const SyntaxTree& tree, int node) {
    if (quantities_.size() == kMaxQuantities) return;
    AxisFunction function(data, tree, node, kQuantitySharers);
    if (!function.axes().empty()) quantities_.push_back(std::move(function));
  };
  for (const Expression& hint : data.hints) add(hint.tree(), hint.tree().root);
  for (const Expression& constraint : data.constraints) {
    std::vector<int> terms;
    CollectTerms(constraint.tree(), constraint.tree().root, terms);
    for (const int term : terms) add(constraint.tree(), term);
  }
}

Navigator::~Navigator() = default;

bool Navigator::IsValid(const Config& config) {
  return solver_ != nullptr ? solver_->IsValid(config) : space_.data_->Lists(config);
}

std::optional<Config> Navigator::Sample(Rng& rng) {
  if (solver_ != nullptr) return solver_->Sample(rng, kMaxSearchWork);
  const size_t size = space_.data_->rows.size();
  if (size == 0) return {};
  return space_[rng.Below(size)];
}

std::optional<Config> Navigator::Next() {
  if (solver_ != nullptr) return solver_->Next(kMaxSearchWork);
  if (next_row_ == space_.data_->rows.size()) return {};
  return space_[next_row_++];
}

std::vector<double> Navigator::Quantities(const Config& config) {
  std::vector<double> values;
  values.reserve(quantities_.size());
  for (AxisFunction& quantity : quantities_) {
    const Cell value = quantity.Evaluate(config);
    values.push_back(value.is_number() ? value.number() : std::nan(""));
  }
  return values;
}

}  // namespace hone
