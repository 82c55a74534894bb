#ifndef HONE_STRATEGIES_BAYESIAN_H_
#define HONE_STRATEGIES_BAYESIAN_H_

#include <memory>

#include "absl/status/statusor.h"
#include "hone/strategies/strategy.h"

namespace hone {

// Fits a Gaussian process to the trials and the priors, and tries what promises most.
struct Bayesian {
  // Trials before the model takes over: the priors' best, or else random ones. Few are needed,
  // since a model that knows little spreads its proposals by itself.
  int initial_samples = 1;
};

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const Bayesian& settings,
                                                         const StrategyContext& context);

}  // namespace hone

#endif  // HONE_STRATEGIES_BAYESIAN_H_
