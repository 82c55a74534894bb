#include "hone/strategies/tuning_strategy.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

struct Creator {
  template <typename Settings>
  absl::StatusOr<std::unique_ptr<Strategy>> operator()(const Settings& settings) const {
    return CreateStrategy(settings, context);
  }

  absl::StatusOr<std::unique_ptr<Strategy>> operator()(const StrategyFactory& factory) const {
    std::unique_ptr<Strategy> strategy = factory ? factory(context) : nullptr;
    if (strategy == nullptr)
      return absl::InvalidArgumentError("the StrategyFactory made no strategy");
    return strategy;
  }

  const StrategyContext& context;
};

}  // namespace

absl::StatusOr<TuningStrategy> StrategyNamed(std::string_view name) {
  const std::pair<std::string, TuningStrategy> choices[] = {
      {"bayesian", Bayesian{}}, {"exhaustive", Exhaustive{}},        {"random", Random{}},
      {"genetic", Genetic{}},   {"annealing", SimulatedAnnealing{}},
  };
  std::vector<std::string> known;
  for (const auto& [choice_name, choice] : choices) {
    if (absl::EqualsIgnoreCase(choice_name, name)) return choice;
    known.push_back(choice_name);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown strategy ", name, Suggestion(name, known)));
}

absl::StatusOr<std::unique_ptr<Strategy>> CreateStrategy(const TuningStrategy& choice,
                                                         const StrategyContext& context) {
  return std::visit(Creator{context}, choice);
}

}  // namespace hone
