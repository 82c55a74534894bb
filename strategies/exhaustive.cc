#include "hone/strategies/exhaustive.h"

#include "hone/strategies/ledger.h"

namespace hone {
namespace {

class ExhaustiveSearch : public StepwiseStrategy {
 public:
  explicit ExhaustiveSearch(const StrategyContext& context) : StepwiseStrategy(context) {}

 private:
  std::optional<Config> Propose() override { return ledger().NextInOrder(); }
};

}  // namespace

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const Exhaustive& /*settings*/,
                                                         const StrategyContext& context) {
  return std::make_unique<ExhaustiveSearch>(context);
}

}  // namespace hone
