#ifndef HONE_BENCH_COMMANDS_CACHE_SELECTION_H_
#define HONE_BENCH_COMMANDS_CACHE_SELECTION_H_

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/bench/commands/command.h"
#include "hone/bench/commands/entry_pattern.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/tuner_cache.h"

// How `bench cache` and `bench export` find entries and choose among them.

namespace hone {

// A decision, or with no shape a bare workgroup size.
struct CacheEntry {
  std::optional<AdapterKey> adapter;
  TunerProgramKey program;
  std::optional<ShapeKey> shape;
  Decision decision;
  std::shared_ptr<const Variant> variant;  // Null if the criteria are not known.

  // One line, which is also what patterns are matched against.
  std::string Label() const;
  void AddTo(TunerCache& cache) const;
  void EraseFrom(TunerCache& cache) const;
};

// Appends them. An entry is large, so the first list is taken whole.
void MoveEntries(std::vector<CacheEntry> from, std::vector<CacheEntry>& to);

struct JournalEntry {
  std::filesystem::path path;
  std::string label;
  std::string problem;
};

// The entries whose labels contain a match of every pattern, in any letter case.
class CacheSelection {
 public:
  static absl::StatusOr<CacheSelection> Create(const std::vector<std::string>& patterns);

  // From now on, each pattern must name an entry, as EntryPattern::Names has it. Knowing more
  // problems never selects more entries.
  void RequireWholeNames(const std::set<std::string>& problems);

  // `problems` gets the problems of all entries, selected or not.
  std::vector<CacheEntry> Entries(const TunerCache& cache,
                                  std::set<std::string>* problems = nullptr) const;
  // An entry with no shape and no choice for each variant, even one that has no decisions.
  std::vector<CacheEntry> Variants(const TunerCache& cache) const;
  // Changes no file: a damaged one is an error.
  absl::StatusOr<std::vector<CacheEntry>> Entries(const std::vector<std::filesystem::path>& files,
                                                  std::set<std::string>* problems = nullptr) const;
  std::vector<JournalEntry> Journals(const CacheFolder& folder) const;

  bool Matches(const std::string& label) const;

 private:
  std::vector<EntryPattern> patterns_;
  bool requires_whole_names_ = false;
};

// A cache folder, or one decision file.
struct CachePlace {
  std::optional<CacheFolder> folder;
  std::vector<std::filesystem::path> files;
};

struct CacheFlags {
  std::vector<std::string> patterns;
  std::string cache_dir;
  std::string file;

  Flag PatternsFlag() {
    return {"PATTERN", "RE2 patterns that an entry's line must all match", &patterns};
  }
  Flag FolderFlag() { return {"--cache-dir", "Where journals and decisions are kept", &cache_dir}; }
  Flag FileFlag() { return {"--file", "A decision file, in place of the cache folder", &file}; }

  absl::StatusOr<CacheFolder> Folder() const;
  absl::StatusOr<CachePlace> Place() const;
  absl::StatusOr<std::vector<CacheEntry>> SelectedEntries() const;
};

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_CACHE_SELECTION_H_
