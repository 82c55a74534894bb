#include "hone/strategies/bayesian.h"

#include "absl/status/status.h"
#include "hone/strategies/ledger.h"

namespace hone {
namespace {

class BayesianSearch : public StepwiseStrategy {
 public:
  BayesianSearch(const Bayesian& settings, const StrategyContext& context)
      : StepwiseStrategy(context), settings_(settings) {}

 private:
  std::optional<Config> Propose() override {
    if (std::cmp_less(ledger().taken(), settings_.initial_samples) || best_.empty())
      return ledger().AtRandom();
    return ledger().Near(best_);
  }

  void Learn(const Config& config, double cost) override {
    if (cost < best_cost_) {
      best_ = config;
      best_cost_ = cost;
    }
  }

  Bayesian settings_;
  Config best_;
  double best_cost_ = 1e300;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const Bayesian& settings,
                                                         const StrategyContext& context) {
  if (settings.initial_samples < 1) {
    return absl::InvalidArgumentError("Bayesian: initial_samples must be at least 1");
  }
  return std::make_unique<BayesianSearch>(settings, context);
}

}  // namespace hone
