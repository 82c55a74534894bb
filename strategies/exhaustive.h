#ifndef HONE_STRATEGIES_EXHAUSTIVE_H_
#define HONE_STRATEGIES_EXHAUSTIVE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "hone/strategies/strategy.h"

namespace hone {

// Tries every valid configuration, in the space's order.
struct Exhaustive {};

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const Exhaustive& settings,
                                                         const StrategyContext& context);

}  // namespace hone

#endif  // HONE_STRATEGIES_EXHAUSTIVE_H_
