#ifndef HONE_BENCH_COMMANDS_PROBLEM_FLAGS_H_
#define HONE_BENCH_COMMANDS_PROBLEM_FLAGS_H_

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/bench/commands/command.h"
#include "hone/problem/problem.h"
#include "hone/problem/t1_file.h"
#include "hone/space/plan_filter.h"

namespace hone {

// The flags that say which problem a command is about.
struct ProblemFlags {
  std::string name;
  std::vector<std::string> shape;
  std::vector<std::string> pins;
  std::vector<std::string> changes_result;

  Flag NameFlag();
  Flag ShapeFlag();
  Flag PinFlag();
  Flag ChangesResultFlag();

  // A built-in problem or a file, at the shape asked for.
  absl::StatusOr<Problem> Load() const;
  // Only a T1 file has settings.
  absl::StatusOr<T1Problem> LoadWithSettings(const FileReader& read = ReadFile) const;
  // The problem's own file, and its sources, their includes and its data, as far as it loads.
  std::vector<std::filesystem::path> Files() const;
  // Enough to count it, which a T1 file allows whatever its kernel is.
  absl::StatusOr<Problem> LoadSpace() const;
  absl::StatusOr<PlanFilter> Filter() const;
};

Flag DeviceFlag(std::string& device);
Flag BenchmarkOutFlag(std::string& file);

// Reads NAME=VALUE words, each of which may hold several, apart by commas.
absl::StatusOr<Bindings> ParseAssignments(std::string_view flag,
                                          const std::vector<std::string>& words);

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_PROBLEM_FLAGS_H_
