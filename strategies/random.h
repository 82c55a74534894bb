#ifndef HONE_STRATEGIES_RANDOM_H_
#define HONE_STRATEGIES_RANDOM_H_

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "hone/strategies/strategy.h"

namespace hone {

// Draws configurations uniformly, without replacement.
struct Random {
  // It finishes after this many trials, earlier runs' included. By default there is no limit.
  std::optional<int> samples;
};

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const Random& settings,
                                                         const StrategyContext& context);

}  // namespace hone

#endif  // HONE_STRATEGIES_RANDOM_H_
