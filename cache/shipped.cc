#include "hone/cache/shipped.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/log/log.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "hone/cache/journal.h"
#include "hone/keys/key_text.h"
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

// Which names a program's keys put in buckets. Only its problem says so, but its keys show it.
class Bucketing {
 public:
  Bucketing(const TunerCache& decisions, const TunerProgramKey& program) {
    for (const ShapeKey& key : decisions.Shapes(program)) {
      std::set<std::string> names;
      for (const KeyField& field : key.Fields()) {
        if (field.bucketed) names.insert(field.name);
      }
      ways_.insert(std::move(names));
    }
  }

  bool empty() const { return ways_.empty(); }

  // The keys under which the program's decisions may serve all the shapes of this one.
  std::vector<ShapeKey> KeysCovering(const ShapeKey& key) const {
    const std::vector<KeyField> fields = key.Fields();
    std::vector<ShapeKey> keys;
    for (const std::set<std::string>& names : ways_) {
      ShapeKey& wider = keys.emplace_back(key);
      for (const KeyField& field : fields) {
        int64_t length = 0;
        if (names.contains(field.name) && absl::SimpleAtoi(field.value, &length)) {
          wider.AddBucketed(field.name, length);
        }
      }
    }
    return keys;
  }

 private:
  std::set<std::set<std::string>> ways_;
};

// Drops the decisions for whose shapes `others` has one.
void DropCovered(const TunerCache& others, TunerCache& shipped) {
  for (const TunerProgramKey& program : shipped.Programs()) {
    const Bucketing bucketing(others, program);
    if (bucketing.empty()) continue;
    for (const ShapeKey& key : shipped.Shapes(program)) {
      for (const ShapeKey& wider : bucketing.KeysCovering(key)) {
        if (others.GetDecision(program, wider)) shipped.EraseDecision(program, key);
      }
    }
  }
}

bool Refutes(const std::filesystem::path& path, Decision decision) {
  const absl::StatusOr<JournalContents> journal = Journal::Read(path);
  if (!journal.ok()) return false;
  decision.runners_up.push_back(decision.winner);
  return std::ranges::any_of(decision.runners_up, [&](const Choice& choice) {
    const auto last = std::ranges::find(journal->trials.rbegin(), journal->trials.rend(),
                                        choice.config, &Trial::config);
    return last != journal->trials.rend() && !last->ok() && !last->transient;
  });
}

// The user's own decisions are erased when they fail, but a shipped file cannot be written.
TunerCache Refuted(const CacheFolder& folder, const AdapterKey& adapter,
                   const TunerCache& shipped) {
  TunerCache refuted;
  std::map<std::string, Bucketing> bucketings;
  std::filesystem::path not_shipped;  // Each program's journals have a folder.
  for (const std::filesystem::path& path : folder.JournalFiles()) {
    if (path.parent_path() == not_shipped) continue;
    const absl::StatusOr<JournalHeader> header = Journal::ReadHeader(path);
    if (!header.ok()) continue;
    const TunerProgramKey program(header->program);
    const Bucketing& bucketing =
        bucketings.try_emplace(header->program, shipped, program).first->second;
    if (bucketing.empty()) not_shipped = path.parent_path();
    if (header->adapter != adapter) continue;
    ShapeKey exact;
    for (const auto& [name, value] : header->shape) exact.AddExact(name, value.ToString());
    for (const ShapeKey& key : bucketing.KeysCovering(exact)) {
      const std::optional<Decision> decision = shipped.GetDecision(program, key);
      if (decision && Refutes(path, *decision)) refuted.SetDecision(program, key, *decision);
    }
  }
  return refuted;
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

void UnderlayShipped(const CacheFolder& folder, const AdapterKey& adapter, TunerCache& own) {
  TunerCache layers;
  for (const TunerCache& shipped : ShippedDecisions()) {
    if (shipped.adapter().value_or(adapter) == adapter) layers.Merge(shipped);
  }
  DropCovered(own, layers);
  if (!layers.empty()) DropCovered(Refuted(folder, adapter, layers), layers);
  own.Underlay(std::move(layers));
}

}  // namespace hone
