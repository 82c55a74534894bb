#ifndef HONE_TUNER_DIAGNOSIS_FAILURE_PATTERNS_H_
#define HONE_TUNER_DIAGNOSIS_FAILURE_PATTERNS_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hone/cache/trial.h"
#include "hone/space/value.h"

namespace hone {

// A condition on one parameter that failures of one status follow.
struct FailurePattern {
  enum class Relation : uint8_t { kEqual, kAbove, kBelow };

  TrialStatus status = TrialStatus::kOk;
  std::string parameter;
  Relation relation = Relation::kEqual;
  Value value;
  int64_t failures = 0;            // All trials of that status.
  int64_t matching_failures = 0;   // Those that meet the condition.
  int64_t matching_successes = 0;  // Trials that meet it and are ok.

  bool Matches(const Bindings& config) const;
};

// Finds up to three patterns for each status. A pattern holds for all of the failures, or else
// nearly all trials that match it fail. It is reported only if chance would give one as strong in
// under 1 search in 100, or if changing that parameter alone cures each of the failures.
std::vector<FailurePattern> FindFailurePatterns(std::span<const Trial> trials);

// "All 1,065 wrong outputs have USE_SOA above 0, and no configuration with that works." For wrong
// outputs, it goes on to say how to allow them, unless the parameter is among `changes_result`.
std::string Describe(const FailurePattern& pattern,
                     std::span<const std::string> changes_result = {});

}  // namespace hone

#endif  // HONE_TUNER_DIAGNOSIS_FAILURE_PATTERNS_H_
