#include "hone/strategies/genetic.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "hone/strategies/ledger.h"

namespace hone {
namespace {

constexpr double kMutationChance = 0.5;
// Random newcomers keep the population from settling in one valley.
constexpr double kNewcomerChance = 0.1;

std::optional<int64_t> Budget(const Genetic& settings) {
  if (!settings.generations.has_value()) return {};
  return int64_t{settings.population} * *settings.generations;
}

// Steady state: a child joins as soon as it is measured, so no generation waits for its slowest.
class GeneticSearch : public StepwiseStrategy {
 public:
  GeneticSearch(const Genetic& settings, const StrategyContext& context)
      : StepwiseStrategy(context, Budget(settings)), capacity_(settings.population) {}

 private:
  struct Member {
    Config config;
    double cost;
  };

  std::optional<Config> Propose() override {
    Rng& rng = ledger().rng();
    if (ledger().taken() < capacity_ || members_.size() < 2 || rng.Uniform() < kNewcomerChance) {
      return ledger().AtRandom();
    }
    Config child = Parent();
    const Config& other = Parent();
    for (const size_t axis : ledger().free_axes()) {
      if (rng.Below(2) == 0) child[axis] = other[axis];
    }
    if (rng.Uniform() >= kMutationChance && ledger().IsFree(child)) return child;
    // Also repairs a child that breaks a constraint.
    return ledger().Near(child);
  }

  void Learn(const Config& config, double cost) override {
    if (std::isinf(cost)) return;
    members_.insert(std::ranges::upper_bound(members_, cost, {}, &Member::cost), {config, cost});
    if (members_.size() > capacity_) members_.pop_back();
  }

  // The better of two members.
  const Config& Parent() {
    const size_t first = ledger().rng().Below(members_.size());
    return members_[std::min(first, ledger().rng().Below(members_.size()))].config;
  }

  size_t capacity_;
  std::vector<Member> members_;  // Best first.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const Genetic& settings,
                                                         const StrategyContext& context) {
  if (settings.population < 2) {
    return absl::InvalidArgumentError("Genetic: population must be at least 2");
  }
  if (settings.generations.value_or(1) < 1) {
    return absl::InvalidArgumentError(
        "Genetic: generations must be at least 1, or unset for no limit");
  }
  return std::make_unique<GeneticSearch>(settings, context);
}

}  // namespace hone
