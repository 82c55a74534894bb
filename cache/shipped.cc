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
#include "hone/cache/refutation.h"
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

// The ways in which a program's keys put names in buckets.
class Bucketing {
 public:
  explicit Bucketing(const std::vector<ShapeKey>& keys) {
    for (const ShapeKey& key : keys) ways_.insert(BucketedNames({key}));
  }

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

// Whether a decision of the user's own takes the place of a shipped one.
bool Replaces(const Decision& own, const Decision& shipped) {
  return own.variant == shipped.variant ||
         ((own.variant.empty() || shipped.variant.empty()) &&
          (shipped.problem.empty() || own.problem == shipped.problem));
}

// Drops the decisions for whose shapes the user has one.
void DropCovered(const TunerCache& own, const TunerProgramKey& program, TunerCache& shipped) {
  for (const std::string& own_variant : own.VariantIds(program)) {
    const Bucketing bucketing(own.Shapes(program, own_variant));
    for (const std::string& variant : shipped.VariantIds(program)) {
      for (const ShapeKey& key : shipped.Shapes(program, variant)) {
        for (const ShapeKey& wider : bucketing.KeysCovering(key)) {
          const std::optional<Decision> mine = own.GetDecision(program, wider, own_variant);
          if (!mine) continue;
          const std::optional<Decision> theirs = shipped.GetDecision(program, key, variant);
          if (theirs && Replaces(*mine, *theirs)) shipped.EraseDecision(program, key, variant);
        }
      }
    }
  }
}

void DropRefuted(const JournalContents& journal, TunerCache& shipped) {
  const TunerProgramKey program(journal.header.program);
  for (const std::string& variant : shipped.VariantIds(program)) {
    Failures failures(shipped.GetVariant(program, variant).value_or(Variant()).criteria);
    failures.Add(journal);
    for (const DecisionEdit& edit :
         Refute(shipped, program, variant, journal.header.shape, failures)) {
      edit.ApplyTo(shipped, program);
    }
  }
}

// A shipped file cannot be written, so the journals of its shapes are read whenever it is.
void DropRefuted(const CacheFolder& folder, const AdapterKey& adapter, TunerCache& shipped) {
  std::map<std::string, std::vector<ShapeKey>> keys_by_program;
  std::filesystem::path not_shipped;  // Each program's journals have a folder.
  for (const std::filesystem::path& path : folder.JournalFiles()) {
    if (path.parent_path() == not_shipped) continue;
    const absl::StatusOr<JournalHeader> header = Journal::ReadHeader(path);
    if (!header.ok()) continue;
    const auto [keys, is_new] = keys_by_program.try_emplace(header->program);
    if (is_new) keys->second = shipped.Shapes(TunerProgramKey(header->program));
    if (keys->second.empty()) not_shipped = path.parent_path();
    const ShapeKey exact = ShapeKey::Exactly(header->shape);
    if (!header->adapter.Covers(adapter) ||
        std::ranges::none_of(keys->second,
                             [&](const ShapeKey& key) { return key.Covers(exact); })) {
      continue;
    }
    if (const absl::StatusOr<JournalContents> journal = Journal::Read(path); journal.ok()) {
      DropRefuted(*journal, shipped);
    }
  }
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
    if (shipped.adapter().value_or(adapter).Covers(adapter)) layers.Merge(shipped);
  }
  for (const TunerProgramKey& program : layers.Programs()) DropCovered(own, program, layers);
  if (!layers.empty()) DropRefuted(folder, adapter, layers);
  own.Underlay(std::move(layers));
}

}  // namespace hone
