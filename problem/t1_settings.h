#ifndef HONE_PROBLEM_T1_SETTINGS_H_
#define HONE_PROBLEM_T1_SETTINGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace hone {

struct T1Strategy {
  std::string name;  // As StrategyNamed takes it. Empty if the file names none.
  std::optional<int> population;
  std::optional<int> generations;
  std::optional<double> temperature;
  std::optional<double> cooling_rate;
};

// How the file asks to be tuned. What hone cannot follow is an error only for a caller who has no
// choice of their own.
struct T1Settings {
  absl::StatusOr<std::string> device = "";  // As SelectDevice takes it.
  absl::StatusOr<T1Strategy> strategy = T1Strategy();
  std::optional<int64_t> max_trials;
  std::optional<double> max_seconds;
  std::vector<std::string> notes;  // Where hone departs from the file.
};

}  // namespace hone

#endif  // HONE_PROBLEM_T1_SETTINGS_H_
