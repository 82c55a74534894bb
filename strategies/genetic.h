#ifndef HONE_STRATEGIES_GENETIC_H_
#define HONE_STRATEGIES_GENETIC_H_

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "hone/strategies/strategy.h"

namespace hone {

// Breeds each proposal from two of the best configurations so far.
struct Genetic {
  int population = 16;
  // It finishes after population * generations trials. By default there is no limit.
  std::optional<int> generations;
};

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const Genetic& settings,
                                                         const StrategyContext& context);

}  // namespace hone

#endif  // HONE_STRATEGIES_GENETIC_H_
