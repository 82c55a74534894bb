#ifndef HONE_BENCH_COMMANDS_RUNS_H_
#define HONE_BENCH_COMMANDS_RUNS_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/bench/commands/cache_selection.h"
#include "hone/cache/recording.h"
#include "hone/cache/trial.h"

// How `bench report` and `bench export` find trials, and write what they make of them.

namespace hone {

// The trials of one problem, shape and device.
struct Run {
  RecordingDetails details;
  std::vector<Trial> trials;

  // Those of any trial, sorted.
  std::vector<std::string> ParameterNames() const;
};

// Visits a table's row: each position in `names`, which are a run's, with its value or null.
void ForEachValue(const Bindings& config, const std::vector<std::string>& names,
                  const auto& visit) {
  auto next = config.begin();
  for (size_t column = 0; column < names.size(); ++column) {
    visit(column,
          next != config.end() && next->first == names[column] ? &(next++)->second : nullptr);
  }
}

// Each of the flags' words is a recording, or else a pattern for the cache's journals. Finding
// none is an error, and so is finding more than `most`.
absl::StatusOr<std::vector<Run>> LoadRuns(const CacheFlags& flags, size_t most);

// Writes to standard output if `output` is empty. Refuses to replace a file that the flags read.
absl::Status WriteOutput(const std::string& output, std::string_view text, const CacheFlags& flags);

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_RUNS_H_
