#ifndef HONE_STRATEGIES_ANNEALING_H_
#define HONE_STRATEGIES_ANNEALING_H_

#include <memory>

#include "absl/status/statusor.h"
#include "hone/strategies/strategy.h"

namespace hone {

// Walks from neighbour to neighbour, ever less willing to step to a slower one.
struct SimulatedAnnealing {
  // At first, a step that raises the cost by this fraction is taken with probability 1/e.
  double temperature = 0.1;
  // Multiplies the temperature after each trial.
  double cooling_rate = 0.95;
};

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const SimulatedAnnealing& settings,
                                                         const StrategyContext& context);

}  // namespace hone

#endif  // HONE_STRATEGIES_ANNEALING_H_
