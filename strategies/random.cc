#include "hone/strategies/random.h"

#include "absl/status/status.h"
#include "hone/strategies/ledger.h"

namespace hone {
namespace {

class RandomSearch : public StepwiseStrategy {
 public:
  RandomSearch(const Random& settings, const StrategyContext& context)
      : StepwiseStrategy(context, settings.samples) {}

 private:
  std::optional<Config> Propose() override { return ledger().AtRandom(); }
};

}  // namespace

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const Random& settings,
                                                         const StrategyContext& context) {
  if (settings.samples.value_or(1) < 1) {
    return absl::InvalidArgumentError("Random: samples must be at least 1, or unset for no limit");
  }
  return std::make_unique<RandomSearch>(settings, context);
}

}  // namespace hone
