#include "hone/strategies/annealing.h"

#include <cmath>
#include <limits>
#include <optional>

#include "absl/status/status.h"
#include "hone/strategies/ledger.h"

namespace hone {
namespace {

constexpr size_t kStartingPoints = 10;
// At this fraction of the first temperature, the walk is heated again.
constexpr double kFrozen = 0.02;

class Annealing : public StepwiseStrategy {
 public:
  Annealing(const SimulatedAnnealing& settings, const StrategyContext& context)
      : StepwiseStrategy(context), settings_(settings), temperature_(settings.temperature) {}

 private:
  std::optional<Config> Propose() override {
    if (ledger().taken() < kStartingPoints || std::isinf(cost_)) return ledger().AtRandom();
    return ledger().Near(current_);
  }

  void Learn(const Config& config, double cost) override {
    const double tolerance = -temperature_ * std::log1p(-ledger().rng().Uniform());
    if (cost < cost_ || cost - cost_ < tolerance * std::abs(cost_)) {
      current_ = config;
      cost_ = cost;
    }
    temperature_ *= settings_.cooling_rate;
    if (temperature_ < kFrozen * settings_.temperature) temperature_ = settings_.temperature;
  }

  SimulatedAnnealing settings_;
  double temperature_;
  Config current_;
  double cost_ = std::numeric_limits<double>::infinity();
};

}  // namespace

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const SimulatedAnnealing& settings,
                                                         const StrategyContext& context) {
  if (!std::isfinite(settings.temperature) || settings.temperature < 0) {
    return absl::InvalidArgumentError("SimulatedAnnealing: temperature must be 0 or more");
  }
  if (std::isnan(settings.cooling_rate) || settings.cooling_rate <= 0 ||
      settings.cooling_rate > 1) {
    return absl::InvalidArgumentError(
        "SimulatedAnnealing: cooling_rate must be above 0 and at most 1");
  }
  return std::make_unique<Annealing>(settings, context);
}

}  // namespace hone
