#ifndef HONE_STRATEGIES_LEDGER_H_
#define HONE_STRATEGIES_LEDGER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "hone/space/navigator.h"
#include "hone/space/rng.h"
#include "hone/space/space.h"
#include "hone/strategies/strategy.h"

namespace hone {

// Knows which configurations were proposed or told, and finds valid ones that were not.
class Ledger {
 public:
  explicit Ledger(const StrategyContext& context);

  const Space& space() const { return navigator_.space(); }
  Navigator& navigator() { return navigator_; }
  Rng& rng() { return rng_; }
  // The axes that have several values.
  const std::vector<size_t>& free_axes() const { return free_axes_; }

  size_t taken() const { return taken_.size(); }
  bool IsTaken(const Config& config) const { return taken_.contains(config); }
  bool IsFree(const Config& config) { return !IsTaken(config) && navigator_.IsValid(config); }
  void Take(const Config& config) { taken_.insert(config); }

  // These find a free configuration, and give nullopt only if none is left.
  std::optional<Config> NextInOrder();
  std::optional<Config> AtRandom();
  // Differs from `config` on as few axes as a brief search allows.
  std::optional<Config> Near(const Config& config);

  // Gives one axis another value, more often an adjacent one. Requires a free axis.
  void Mutate(Config& config);

 private:
  Navigator navigator_;
  Rng rng_;
  std::vector<size_t> free_axes_;
  absl::flat_hash_set<Config> taken_;
  // A shuffle of the listed rows, done as they are drawn: the places whose row is not their own.
  absl::flat_hash_map<size_t, size_t> moved_rows_;
  size_t rows_drawn_ = 0;
};

// A strategy that decides on one configuration at a time, and never repeats one.
class StepwiseStrategy : public Strategy {
 public:
  std::vector<Config> Ask(int max_count) final;
  void Tell(const Config& config, std::optional<double> cost) final;

 protected:
  // It finishes once `budget` configurations have been proposed or told.
  explicit StepwiseStrategy(const StrategyContext& context, std::optional<int64_t> budget = {})
      : ledger_(context), budget_(budget) {}

  Ledger& ledger() { return ledger_; }

 private:
  // A configuration that is free in the ledger.
  virtual std::optional<Config> Propose() = 0;
  // A failure costs infinity.
  virtual void Learn(const Config& /*config*/, double /*cost*/) {}

  Ledger ledger_;
  std::optional<int64_t> budget_;
};

}  // namespace hone

#endif  // HONE_STRATEGIES_LEDGER_H_
