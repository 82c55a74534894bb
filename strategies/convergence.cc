#include "hone/strategies/convergence.h"

#include <algorithm>
#include <cmath>

namespace hone {
namespace {

// Smaller gains are mostly timing noise. They count once they add up to this.
constexpr double kWorthwhileGain = 0.01;
constexpr double kPatiencePerBit = 10;
// Trials to spend, in units of the patience, on a space in which nothing has worked yet.
constexpr int64_t kPatienceWithFailures = 5;

int64_t PatienceFor(const Space& space) {
  const std::optional<size_t> size = space.size();
  const double count = size.has_value() ? static_cast<double>(*size) : space.cartesian_size();
  return std::lround(kPatiencePerBit * std::log2(std::clamp(count, 2.0, 1e30)));
}

}  // namespace

ConvergenceRule::ConvergenceRule(const Space& space) : patience_(PatienceFor(space)) {}

void ConvergenceRule::Add(std::optional<double> cost) {
  ++trials_;
  if (!cost.has_value() || !std::isfinite(*cost)) return;
  if (!milestone_.has_value() || *cost < *milestone_ - kWorthwhileGain * std::abs(*milestone_)) {
    milestone_ = cost;
    last_gain_ = trials_;
  }
}

void ConvergenceRule::Restart() { last_gain_ = trials_; }

bool ConvergenceRule::converged() const {
  return trials_ - last_gain_ >= patience_ * (milestone_.has_value() ? 1 : kPatienceWithFailures);
}

}  // namespace hone
