#ifndef HONE_TESTS_TUNER_RESULTS_H_
#define HONE_TESTS_TUNER_RESULTS_H_

#include <map>
#include <set>
#include <string>

#include "hone/tuner/tuning.h"

namespace hone {

// The statuses that each value of a parameter ended with, such as {"segfault": "crashed"}.
inline std::map<std::string, std::string> StatusesBy(const std::string& parameter,
                                                     const Tuning& tuning) {
  std::map<std::string, std::set<std::string>> seen;
  for (const Trial& trial : tuning.result.trials) {
    seen[trial.config.at(parameter).ToString()].emplace(StatusName(trial.status));
  }
  std::map<std::string, std::string> statuses;
  for (const auto& [value, names] : seen) {
    for (const std::string& name : names)
      statuses[value] += (statuses[value].empty() ? "" : " ") + name;
  }
  return statuses;
}

// Why the first trial with this value failed.
inline std::string ReasonOf(const std::string& parameter, const Value& value,
                            const Tuning& tuning) {
  for (const Trial& trial : tuning.result.trials) {
    if (trial.config.at(parameter) == value) return trial.reason;
  }
  return "there is no such trial";
}

inline std::string Winner(const Tuning& tuning) {
  return tuning.config ? ToString(*tuning.config) : "none";
}

}  // namespace hone

#endif  // HONE_TESTS_TUNER_RESULTS_H_
