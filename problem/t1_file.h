#ifndef HONE_PROBLEM_T1_FILE_H_
#define HONE_PROBLEM_T1_FILE_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/problem/problem.h"
#include "hone/problem/source_file.h"
#include "hone/util/files.h"

// T1 is the JSON problem format of Kernel Tuner and KTT.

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

struct T1Problem {
  Problem problem;
  T1Settings settings;
};

// `changes` applies to the shape, whose values are ProblemSizeX, ProblemSizeY and ProblemSizeZ.
absl::StatusOr<T1Problem> ReadT1Problem(const std::filesystem::path& path,
                                        const Bindings& changes = {},
                                        const FileReader& read = ReadFile);

// The space alone, of a problem in any language. Opens no other file.
absl::StatusOr<Problem> ReadT1Space(const std::filesystem::path& path, const Bindings& changes = {},
                                    const FileReader& read = ReadFile);

}  // namespace hone

#endif  // HONE_PROBLEM_T1_FILE_H_
