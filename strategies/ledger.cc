#include "hone/strategies/ledger.h"

#include <cmath>
#include <limits>

namespace hone {
namespace {

constexpr int kSamplingAttempts = 64;
constexpr int kMaxDistance = 6;
constexpr size_t kAttemptsPerAxis = 6;
constexpr double kAdjacentShare = 0.3;

}  // namespace

Ledger::Ledger(const StrategyContext& context) : navigator_(context.space), rng_(context.seed) {
  for (size_t axis = 0; axis < space().axes().size(); ++axis) {
    if (space().axes()[axis].values.size() > 1) free_axes_.push_back(axis);
  }
}

std::optional<Config> Ledger::NextInOrder() {
  while (std::optional<Config> config = navigator_.Next()) {
    if (!IsTaken(*config)) return config;
  }
  return {};
}

std::optional<Config> Ledger::AtRandom() {
  const std::optional<size_t> size = space().size();
  for (int attempt = 0; !size.has_value() && attempt < kSamplingAttempts; ++attempt) {
    std::optional<Config> config = navigator_.Sample(rng_);
    if (!config.has_value()) break;
    if (!IsTaken(*config)) return config;
  }
  const auto row_at = [&](size_t place) {
    const auto moved = moved_rows_.find(place);
    return moved == moved_rows_.end() ? place : moved->second;
  };
  while (rows_drawn_ < size.value_or(0)) {
    const size_t place = rows_drawn_ + rng_.Below(size.value_or(0) - rows_drawn_);
    Config config = space()[row_at(place)];
    moved_rows_.insert_or_assign(place, row_at(rows_drawn_));
    moved_rows_.erase(rows_drawn_++);
    if (!IsTaken(config)) return config;
  }
  // The caller may have left some of the earlier draws untaken.
  return NextInOrder();
}

std::optional<Config> Ledger::Near(const Config& config) {
  Config candidate;
  for (int distance = 1; distance <= kMaxDistance; ++distance) {
    for (size_t attempt = 0; attempt < kAttemptsPerAxis * free_axes_.size(); ++attempt) {
      candidate = config;
      for (int step = 0; step < distance; ++step) Mutate(candidate);
      if (IsFree(candidate)) return candidate;
    }
  }
  return AtRandom();
}

void Ledger::Mutate(Config& config) {
  const size_t axis = free_axes_[rng_.Below(free_axes_.size())];
  const size_t length = space().axes()[axis].values.size();
  uint32_t& position = config[axis];
  if (rng_.Uniform() < kAdjacentShare) {
    const bool up = position == 0 || (position + 1 < length && rng_.Below(2) == 0);
    position = up ? position + 1 : position - 1;
  } else {
    position = (position + 1 + rng_.Below(length - 1)) % length;
  }
}

std::vector<Config> StepwiseStrategy::Ask(int max_count) {
  std::vector<Config> proposals;
  while (std::ssize(proposals) < max_count && ledger_.taken() != ledger_.space().size() &&
         !(budget_.has_value() && std::cmp_greater_equal(ledger_.taken(), *budget_))) {
    std::optional<Config> config = Propose();
    if (!config.has_value()) break;
    ledger_.Take(*config);
    proposals.push_back(*std::move(config));
  }
  return proposals;
}

void StepwiseStrategy::Tell(const Config& config, std::optional<double> cost) {
  ledger_.Take(config);
  const bool usable = cost.has_value() && std::isfinite(*cost);
  Learn(config, usable ? *cost : std::numeric_limits<double>::infinity());
}

}  // namespace hone
