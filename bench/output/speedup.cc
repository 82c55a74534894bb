#include "hone/bench/output/speedup.h"

#include <cmath>

namespace hone {
namespace {

// The widest relative interval with which a ratio is stated as it was measured.
constexpr double kWidestMargin = 0.1;

}  // namespace

std::optional<Speedup> SpeedupOver(const Trial& baseline, const Trial& winner) {
  // One sample has no interval. A recording that counts no samples is taken at its word.
  if (!baseline.ok() || !winner.ok() || baseline.samples == 1 || winner.samples == 1 ||
      baseline.time_ms - winner.time_ms <= std::hypot(baseline.margin_ms, winner.margin_ms)) {
    return std::nullopt;
  }
  const double ratio = baseline.time_ms / winner.time_ms;
  const double slow = baseline.margin_ms / baseline.time_ms;
  const double fast = winner.margin_ms / winner.time_ms;
  if (std::hypot(slow, fast) <= kWidestMargin) return Speedup{ratio};
  // Fieller's interval for a ratio of two means, rounded down to what is printed.
  const double lowest =
      ratio * (1 - slow * slow) / (1 + std::sqrt(slow * slow + fast * fast * (1 - slow * slow)));
  const double shown = std::floor(100 * lowest) / 100;
  if (shown <= 1) return std::nullopt;
  return Speedup{shown, /*at_least=*/true};
}

}  // namespace hone
