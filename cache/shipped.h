#ifndef HONE_CACHE_SHIPPED_H_
#define HONE_CACHE_SHIPPED_H_

#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/tuner_cache.h"
#include "hone/keys/adapter_key.h"

// Decisions that come with an application. They are never written, and lie under the user's own in
// every CacheFolder of the process. A file that names no adapter serves all of them.

namespace hone {

// Reads the file now. A missing one is kNotFound.
absl::Status ShipDecisionFile(const std::filesystem::path& path);

// For the sources that embedded_decisions (embed.bzl) writes. Both texts must last as long as the
// process, and are not read until a cache is.
struct EmbeddedDecisions {
  EmbeddedDecisions(std::string_view name, std::string_view text);
};

// The embedded files, then those of ShipDecisionFile, then those that $HONE_SHIPPED_CACHE lists
// with colons. Later ones win. One that cannot be read is left out with a warning.
std::vector<TunerCache> ShippedDecisions();

// Adds to the user's own decisions those that are shipped for the adapter. Left out is one for a
// shape whose bucket the user has decided, and a choice that the user's journals refute.
void UnderlayShipped(const CacheFolder& folder, const AdapterKey& adapter, TunerCache& own);

// TunerCache::Load for a file that has to exist.
absl::StatusOr<TunerCache> LoadExistingDecisions(const std::filesystem::path& path);

}  // namespace hone

#endif  // HONE_CACHE_SHIPPED_H_
