#ifndef HONE_CACHE_CACHE_FOLDER_H_
#define HONE_CACHE_CACHE_FOLDER_H_

#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/cache/journal.h"
#include "hone/cache/tuner_cache.h"
#include "hone/keys/adapter_key.h"
#include "hone/keys/program_key.h"
#include "hone/keys/shape_key.h"

namespace hone {

// Where decisions and journals lie. File names are made from hashes, so no key can lead outside the
// root. Nothing is created until something is stored.
class CacheFolder {
 public:
  explicit CacheFolder(std::filesystem::path root) : root_(std::move(root)) {}

  // $HONE_CACHE_DIR, else $XDG_CACHE_HOME/hone, else ~/.cache/hone.
  static absl::StatusOr<std::filesystem::path> DefaultRoot();

  const std::filesystem::path& root() const { return root_; }

  std::filesystem::path JournalPath(const JournalHeader& header) const;
  // The journal that has this header's trials. One that was written before keys had the device's
  // size serves all sizes until OpenJournal gives it to one of them.
  absl::StatusOr<JournalContents> ReadJournal(const JournalHeader& header) const;
  absl::StatusOr<std::unique_ptr<Journal>> OpenJournal(const JournalHeader& header) const;
  // The same program's journals for other shapes and adapters: the most similar adapter first, then
  // the nearest shape.
  std::vector<std::filesystem::path> RelatedJournals(const JournalHeader& header) const;

  std::filesystem::path DecisionsPath(const AdapterKey& adapter) const;
  // The user's own, over those stored without the device's size, over the shipped ones
  // (shipped.h). A damaged file is set aside with a warning. One of a newer format is
  // kFailedPrecondition.
  absl::StatusOr<TunerCache> LoadDecisions(const AdapterKey& adapter) const;
  // Adds the last two of those to the user's own.
  absl::Status AddLowerLayers(const AdapterKey& adapter, TunerCache& own) const;
  // On disk when it returns, beside whatever other processes have stored.
  absl::Status StoreDecision(const AdapterKey& adapter, const TunerProgramKey& program,
                             const ShapeKey& shape, const Decision& decision) const;

  // Those of every adapter and program.
  std::vector<std::filesystem::path> DecisionFiles() const;
  std::vector<std::filesystem::path> JournalFiles() const;

  std::filesystem::path BinariesFolder() const { return root_ / "binaries"; }

 private:
  // Empty unless the header's trials are in a journal without the device's size.
  std::filesystem::path JournalWithoutSize(const JournalHeader& header) const;

  std::filesystem::path root_;
};

}  // namespace hone

#endif  // HONE_CACHE_CACHE_FOLDER_H_
