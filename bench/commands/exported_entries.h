#ifndef HONE_BENCH_COMMANDS_EXPORTED_ENTRIES_H_
#define HONE_BENCH_COMMANDS_EXPORTED_ENTRIES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/bench/commands/cache_selection.h"

namespace hone {

struct ExportedEntries {
  std::vector<CacheEntry> entries;  // In the order in which a header should try them.
  std::vector<std::string> notes;   // What was left out, and why.
};

// What the flags select, with one answer for each problem, device and shape: none from before a
// problem's last edit, and of several variants the plainest. An error if it cannot be told which
// of a problem's kernels is the current one.
absl::StatusOr<ExportedEntries> EntriesToExport(const CacheFlags& flags);

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_EXPORTED_ENTRIES_H_
