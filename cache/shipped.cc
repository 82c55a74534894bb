#include "hone/cache/shipped.h"

#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/log/log.h"
#include "absl/strings/str_split.h"
#include "hone/util/errors.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

struct Shipment {
  std::mutex mutex;
  std::vector<std::pair<std::string_view, std::string_view>> embedded;
  std::vector<TunerCache> files;
};

Shipment& TheShipment() {
  static absl::NoDestructor<Shipment> shipment;
  return *shipment;
}

absl::StatusOr<TunerCache> ParseEmbedded(std::string_view name, std::string_view bytes) {
  const absl::StatusOr<std::string> text = DecodeText(bytes);
  if (!text.ok()) return At(name, text.status());
  return TunerCache::Parse(*text, name);
}

}  // namespace

absl::StatusOr<TunerCache> LoadExistingDecisions(const std::filesystem::path& path) {
  if (const absl::Status status = ReadFile(path, 0).status(); absl::IsNotFound(status))
    return status;
  return TunerCache::Load(path);
}

absl::Status ShipDecisionFile(const std::filesystem::path& path) {
  HONE_ASSIGN_OR_RETURN(TunerCache cache, LoadExistingDecisions(path));
  const std::scoped_lock lock(TheShipment().mutex);
  TheShipment().files.push_back(std::move(cache));
  return absl::OkStatus();
}

EmbeddedDecisions::EmbeddedDecisions(std::string_view name, std::string_view text) {
  const std::scoped_lock lock(TheShipment().mutex);
  TheShipment().embedded.emplace_back(name, text);
}

std::vector<TunerCache> ShippedDecisions() {
  std::vector<TunerCache> caches;
  const auto add = [&](absl::StatusOr<TunerCache> cache) {
    LOG_IF(WARNING, !cache.ok()) << cache.status().message()
                                 << "; going on without these shipped decisions";
    if (cache.ok()) caches.push_back(*std::move(cache));
  };
  const std::scoped_lock lock(TheShipment().mutex);
  for (const auto& [name, text] : TheShipment().embedded) add(ParseEmbedded(name, text));
  for (const TunerCache& cache : TheShipment().files) add(cache);
  if (const char* paths = std::getenv("HONE_SHIPPED_CACHE")) {
    for (const std::string_view path : absl::StrSplit(paths, ':', absl::SkipEmpty()))
      add(LoadExistingDecisions(path));
  }
  return caches;
}

}  // namespace hone
