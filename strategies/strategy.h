#ifndef HONE_STRATEGIES_STRATEGY_H_
#define HONE_STRATEGIES_STRATEGY_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "hone/space/space.h"

namespace hone {

// Decides what to try next. It never sees a device, and never owns the loop.
class Strategy {
 public:
  virtual ~Strategy() = default;

  // Up to `max_count` valid configurations that were neither proposed nor told before. Proposals
  // that have not been told yet are pending. Empty while nothing is pending means it has finished.
  virtual std::vector<Config> Ask(int max_count) = 0;

  // Lower is better, and nullopt is a failure. `config` need not have been proposed: the default
  // and earlier runs' trials arrive this way too. Each configuration is told at most once.
  virtual void Tell(const Config& config, std::optional<double> cost) = 0;
};

struct Observation {
  Config config;
  std::optional<double> cost;
};

// What one other device or shape measured. Its costs compare only with each other.
using Prior = std::vector<Observation>;

// What every strategy starts from.
struct StrategyContext {
  Space space;
  uint64_t seed = 0;
  std::vector<Prior> priors;
};

}  // namespace hone

#endif  // HONE_STRATEGIES_STRATEGY_H_
