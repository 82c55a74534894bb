#ifndef HONE_STRATEGIES_TUNING_STRATEGY_H_
#define HONE_STRATEGIES_TUNING_STRATEGY_H_

#include <functional>
#include <memory>
#include <string_view>
#include <variant>

#include "absl/status/statusor.h"
#include "hone/strategies/annealing.h"
#include "hone/strategies/bayesian.h"
#include "hone/strategies/exhaustive.h"
#include "hone/strategies/genetic.h"
#include "hone/strategies/random.h"
#include "hone/strategies/strategy.h"

namespace hone {

// Makes the user's own strategy.
using StrategyFactory = std::function<std::unique_ptr<Strategy>(const StrategyContext&)>;

// A choice of strategy with its settings. Default-constructed, it is Bayesian.
using TuningStrategy =
    std::variant<Bayesian, Exhaustive, Random, Genetic, SimulatedAnnealing, StrategyFactory>;

// From its name on the command line, with default settings.
absl::StatusOr<TuningStrategy> StrategyNamed(std::string_view name);

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const TuningStrategy& choice,
                                                         const StrategyContext& context);

}  // namespace hone

#endif  // HONE_STRATEGIES_TUNING_STRATEGY_H_
