#include "hone/tuner/diagnosis/failure_patterns.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace hone {
namespace {

using Relation = FailurePattern::Relation;
using Trials = std::vector<const Trial*>;

constexpr double kLargestChance = 0.01;
constexpr int kMostPatternsOfAStatus = 3;
// A pattern that covers only some failures must make nearly all its trials fail.
constexpr double kLeastFailingShare = 0.95;
constexpr double kLeastCoveredShare = 0.1;

struct Counts {
  int64_t failed = 0;
  int64_t passed = 0;

  int64_t total() const { return failed + passed; }
  Counts operator+(Counts other) const { return {failed + other.failed, passed + other.passed}; }
  Counts operator-(Counts other) const { return {failed - other.failed, passed - other.passed}; }
};

using CountsByValue = absl::flat_hash_map<Value, Counts>;

// How far a trial got. One that fails early says nothing about the later stages.
int StageOf(TrialStatus status) {
  if (status == TrialStatus::kCompileFailed) return 0;
  if (status == TrialStatus::kWrongOutput) return 2;
  return status == TrialStatus::kOk ? 3 : 1;
}

NameMap<CountsByValue> CountByValue(const Trials& trials, TrialStatus status) {
  NameMap<CountsByValue> parameters;
  for (const Trial* trial : trials) {
    // Trials nearly always have the same names, so the next one is tried before a search.
    auto parameter = parameters.begin();
    for (const auto& [name, value] : trial->config) {
      if (parameter == parameters.end() || parameter->first != name) {
        parameter = parameters.emplace(name).first;
      }
      Counts& counts = (parameter++)->second[value];
      ++(trial->status == status ? counts.failed : counts.passed);
    }
  }
  return parameters;
}

struct Condition {
  Relation relation;
  Value value;
  Counts matching;
};

// Equalities come first, so that they win over a range which has the same trials.
std::vector<Condition> ConditionsOn(const CountsByValue& by_value) {
  std::vector<Condition> conditions;
  Counts all;
  for (const auto& [value, counts] : by_value) {
    conditions.push_back({Relation::kEqual, value, counts});
    all = all + counts;
  }
  const auto is_number = [](const Condition& one) { return one.value.AsNumber().has_value(); };
  if (!std::ranges::all_of(conditions, is_number)) {
    std::ranges::sort(conditions, {}, [](const Condition& one) { return one.value.ToString(); });
    return conditions;
  }
  std::ranges::sort(conditions, {}, [](const Condition& one) { return one.value.AsNumber(); });
  const size_t values = conditions.size();
  Counts below = conditions.front().matching;
  for (size_t index = 1; index < values; ++index) {
    conditions.push_back({Relation::kAbove, conditions[index - 1].value, all - below});
    conditions.push_back({Relation::kBelow, conditions[index].value, below});
    below = below + conditions[index].matching;
  }
  return conditions;
}

double LogChoose(int64_t from, int64_t count) {
  const auto log_factorial = [](int64_t number) {
    int sign = 0;
    return lgamma_r(static_cast<double>(number) + 1, &sign);
  };
  return log_factorial(from) - log_factorial(count) - log_factorial(from - count);
}

// The logarithm of the chance that so many failures match if they fall at random, as in Fisher's
// exact test. Only lopsided tables are asked about, and their tails are mostly this one term.
double LogChance(Counts matching, Counts all) {
  return LogChoose(all.failed, matching.failed) + LogChoose(all.passed, matching.passed) -
         LogChoose(all.total(), matching.total());
}

bool IsLopsided(Counts matching, Counts all) {
  const auto failed = static_cast<double>(matching.failed);
  if (matching.failed < 2 || matching.failed * all.passed <= matching.passed * all.failed) {
    return false;
  }
  return matching.failed == all.failed ||
         (failed >= kLeastFailingShare * static_cast<double>(matching.total()) &&
          failed >= kLeastCoveredShare * static_cast<double>(all.failed));
}

// Whether each failure has a counterpart that passes and differs only in this parameter. That is a
// controlled experiment, which convinces even in a space that is too small for statistics.
bool ParameterAloneCuresAll(const Trials& trials, const FailurePattern& pattern) {
  const auto others = [&](const Trial* trial) {
    Bindings config = trial->config;
    config.erase(pattern.parameter);
    return config;
  };
  absl::flat_hash_set<Bindings> passing;
  for (const Trial* trial : trials) {
    if (trial->status != pattern.status) passing.insert(others(trial));
  }
  return std::ranges::all_of(trials, [&](const Trial* trial) {
    return trial->status != pattern.status || passing.contains(others(trial));
  });
}

// `trials` have this status, or got past its stage.
std::optional<FailurePattern> StrongestPattern(const Trials& trials, TrialStatus status) {
  const int64_t failed = std::ranges::count(trials, status, &Trial::status);
  const Counts all = {failed, std::ssize(trials) - failed};
  if (all.failed < 2 || all.passed < 2) return std::nullopt;
  std::optional<FailurePattern> best;
  double best_log_chance = 0;
  bool separates = false;
  size_t tested = 0;
  for (const auto& [name, by_value] : CountByValue(trials, status)) {
    if (by_value.size() < 2) continue;
    for (const auto& [relation, value, matching] : ConditionsOn(by_value)) {
      ++tested;
      if (!IsLopsided(matching, all)) continue;
      const double log_chance = LogChance(matching, all);
      if (log_chance >= best_log_chance) continue;
      best_log_chance = log_chance;
      best = {status, name, relation, value, all.failed, matching.failed};
      separates = matching.failed == all.failed && matching.passed == 0;
    }
  }
  if (!best) return std::nullopt;
  const bool significant = std::exp(best_log_chance) * static_cast<double>(tested) < kLargestChance;
  if (significant || (separates && ParameterAloneCuresAll(trials, *best))) return best;
  return std::nullopt;
}

bool Holds(const FailurePattern& pattern, const Value& value) {
  if (pattern.relation == Relation::kEqual) return value == pattern.value;
  const std::optional<double> number = value.AsNumber();
  const std::optional<double> bound = pattern.value.AsNumber();
  return number && (pattern.relation == Relation::kAbove ? number > bound : number < bound);
}

// For each trial, whether it matches. A long journal's configurations are not in the processor's
// cache, so the parameter is first looked for where the last trial had it.
std::vector<bool> Matching(std::span<const Trial> trials, const FailurePattern& pattern) {
  std::vector<bool> matching;
  matching.reserve(trials.size());
  std::ptrdiff_t place = 0;
  for (const Trial& trial : trials) {
    const Bindings& config = trial.config;
    if (place >= std::ssize(config) || config.begin()[place].first != pattern.parameter) {
      place = config.find(pattern.parameter) - config.begin();
    }
    matching.push_back(place < std::ssize(config) && Holds(pattern, config.begin()[place].second));
  }
  return matching;
}

std::string WithCommas(int64_t count) {
  std::string digits = absl::StrCat(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string_view PluralName(TrialStatus status) {
  switch (status) {
    case TrialStatus::kCompileFailed:
      return "compile failures";
    case TrialStatus::kLaunchFailed:
      return "launch failures";
    case TrialStatus::kWrongOutput:
      return "wrong outputs";
    case TrialStatus::kOutOfBounds:
      return "writes out of bounds";
    case TrialStatus::kCrashed:
      return "crashes";
    case TrialStatus::kTimedOut:
      return "timeouts";
    case TrialStatus::kOk:
      break;
  }
  return "trials";
}

}  // namespace

bool FailurePattern::Matches(const Bindings& config) const {
  const auto found = config.find(parameter);
  return found != config.end() && Holds(*this, found->second);
}

std::vector<FailurePattern> FindFailurePatterns(std::span<const Trial> trials) {
  std::set<TrialStatus> statuses;
  for (const Trial& trial : trials) {
    if (!trial.ok()) statuses.insert(trial.status);
  }
  std::vector<FailurePattern> patterns;
  for (const TrialStatus status : statuses) {
    Trials unexplained;
    for (const Trial& trial : trials) {
      // A transient failure is not the configuration's doing.
      if (!trial.transient && (trial.status == status || StageOf(trial.status) > StageOf(status))) {
        unexplained.push_back(&trial);
      }
    }
    for (int round = 0; round < kMostPatternsOfAStatus; ++round) {
      std::optional<FailurePattern> pattern = StrongestPattern(unexplained, status);
      if (!pattern) break;
      const std::vector<bool> matching = Matching(trials, *pattern);
      const auto matches = [&](const Trial* trial) { return matching[trial - trials.data()]; };
      std::erase_if(unexplained, matches);
      pattern->failures = std::ranges::count(trials, status, &Trial::status);
      pattern->matching_failures = 0;
      for (const Trial& trial : trials) {
        if ((!trial.ok() && trial.status != status) || !matches(&trial)) continue;
        ++(trial.ok() ? pattern->matching_successes : pattern->matching_failures);
      }
      patterns.push_back(*std::move(pattern));
    }
  }
  return patterns;
}

std::string Describe(const FailurePattern& pattern, std::span<const std::string> changes_result) {
  const std::string& name = pattern.parameter;
  std::string text =
      absl::StrCat(pattern.matching_failures == pattern.failures
                       ? "All "
                       : absl::StrCat(WithCommas(pattern.matching_failures), " of the "),
                   WithCommas(pattern.failures), " ", PluralName(pattern.status), " have ", name,
                   pattern.relation == Relation::kEqual   ? "="
                   : pattern.relation == Relation::kAbove ? " above "
                                                          : " below ",
                   pattern.value.ToString());
  if (pattern.matching_successes == 0) {
    text += ", and no configuration with that works.";
  } else {
    absl::StrAppend(&text, ", but so do ", WithCommas(pattern.matching_successes),
                    " of the configurations that work.");
  }
  if (pattern.status == TrialStatus::kWrongOutput &&
      std::ranges::count(changes_result, name) == 0) {
    absl::StrAppend(&text, " If ", name,
                    " is meant to change the result, add `changes_result = [\"", name,
                    "\"]` to the problem, or pass `--changes-result ", name,
                    "`: each of its values then has its own reference.");
  }
  return text;
}

}  // namespace hone
