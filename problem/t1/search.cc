#include "hone/problem/t1/search.h"

#include <algorithm>
#include <cmath>

#include "hone/space/space.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr double kLargest = 1e9;
constexpr std::string_view kCure = "; change it, or choose a search with --strategy";

void Lower(std::optional<double>& limit, double value) {
  limit = std::min(limit.value_or(value), value);
}

double Positive(const T1Field& field, double highest) {
  const double number = field.Number().value_or(highest);
  if (number > 0 && number <= highest) return number;
  field.Fail(absl::StrCat("must be above 0, and at most ", highest));
  return highest;
}

}  // namespace

T1Search::T1Search(const T1Field& file) {
  for (const T1Field& budget : file["Budget"].Items()) ReadBudget(budget);
  ReadSearch(file["Search"]);
}

void T1Search::ReadBudget(const T1Field& budget) {
  budget.AllowKeys({"Type", "BudgetValue"});
  const std::string type = budget.Required("Type").Choice(
      {"TuningDuration", "ConfigurationCount", "ConfigurationFraction"});
  const T1Field value = budget.Required("BudgetValue");
  if (type == "TuningDuration") Lower(settings_.max_seconds, Positive(value, kLargest));
  if (type == "ConfigurationCount") Lower(trials_, Positive(value, kLargest));
  if (type == "ConfigurationFraction") Lower(fraction_, Positive(value, 1));
}

void T1Search::ReadSearch(const T1Field& search) {
  static constexpr std::pair<std::string_view, std::string_view> kStrategies[] = {
      {"Deterministic", "exhaustive"},
      {"brute_force", "exhaustive"},
      {"Random", "random"},
      {"random_sample", "random"},
      {"bayes_opt", "bayesian"},
      {"genetic_algorithm", "genetic"},
      {"simulated_annealing", "annealing"}};
  search.AllowKeys({"Name", "Attributes"});
  if (!search) return;
  const std::string name = search.Required("Name").Text();
  T1Strategy strategy;
  std::vector<std::string> known;
  for (const auto& [theirs, ours] : kStrategies) {
    known.emplace_back(theirs);
    if (absl::EqualsIgnoreCase(name, theirs) || absl::EqualsIgnoreCase(name, ours)) {
      strategy.name = ours;
    }
  }
  absl::Status status;
  if (strategy.name.empty()) {
    status = search["Name"].Error(
        absl::StrCat("the method ", name, " is not supported", Suggestion(name, known), kCure));
  }
  for (const T1Field& attribute : search["Attributes"].Items()) {
    status.Update(ReadAttribute(attribute, strategy));
  }
  // Kernel Tuner's default.
  if (name == "random_sample" && !trials_ && !fraction_) fraction_ = 0.1;
  settings_.strategy = status.ok() ? absl::StatusOr<T1Strategy>(strategy) : status;
}

absl::StatusOr<T1Settings> T1Search::Finish(const T1Field& file, const Problem& problem) {
  if (fraction_) {
    HONE_ASSIGN_OR_RETURN(const Space space,
                          Space::Create(problem.space, {Constants(problem.shape, {})}));
    if (!space.size()) return file.Error("the space is too large to take a fraction of");
    // 0.07 * 100 is a little over 7.
    Lower(trials_, std::max(1.0, *fraction_ * static_cast<double>(*space.size()) - 1e-6));
  }
  if (trials_) settings_.max_trials = static_cast<int64_t>(std::ceil(*trials_));
  return settings_;
}

absl::Status T1Search::ReadAttribute(const T1Field& attribute, T1Strategy& strategy) {
  attribute.AllowKeys({"Name", "Value"});
  const std::string name = attribute.Required("Name").Text();
  const T1Field value = attribute.Required("Value");
  if (name == "max_fevals") {
    Lower(trials_, Positive(value, kLargest));
  } else if (name == "time_limit") {
    Lower(settings_.max_seconds, Positive(value, kLargest));
  } else if (name == "fraction" && strategy.name == "random") {
    Lower(fraction_, Positive(value, 1));
  } else if (name == "popsize" && strategy.name == "genetic") {
    strategy.population = static_cast<int>(Positive(value, kLargest));
  } else if (name == "maxiter" && strategy.name == "genetic") {
    strategy.generations = static_cast<int>(Positive(value, kLargest));
  } else if (name == "T" && strategy.name == "annealing") {
    strategy.temperature = Positive(value, kLargest);
  } else if (name == "alpha" && strategy.name == "annealing") {
    strategy.cooling_rate = Positive(value, 1);
  } else if (name != "constraint_aware" || value.Literal() != true) {
    return attribute.Error(absl::StrCat("the attribute ", name, " is not supported", kCure));
  }
  return absl::OkStatus();
}

}  // namespace hone
