#include "hone/cache/cache_folder.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/shipped.h"
#include "hone/cache/storage/folder_listing.h"
#include "hone/cache/storage/record.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

std::string HashName(std::string_view text) {
  return Fingerprinter().Add(text).Finish().substr(0, 16);
}

// "vulkan-nvidia-h100-HASH": the words are only for people.
std::string FileName(const AdapterKey& adapter) {
  std::string words = absl::StrCat(ApiName(adapter.api), "-");
  for (const char letter : adapter.name.substr(0, 40) + " ") {
    if (absl::ascii_isalnum(letter)) {
      words += absl::ascii_tolower(letter);
    } else if (words.back() != '-') {
      words += '-';
    }
  }
  return words + HashName(adapter.ToString());
}

double ShapeDistance(const Bindings& a, const Bindings& b) {
  constexpr double kIncomparable = 64;
  double distance = 0;
  for (const auto& [name, value] : a) {
    const auto other = b.find(name);
    if (other != b.end() && other->second == value) continue;
    const double ratio =
        other == b.end() ? 0 : value.AsNumber().value_or(0) / other->second.AsNumber().value_or(0);
    distance += ratio > 0 && std::isfinite(ratio) ? std::abs(std::log2(ratio)) : kIncomparable;
  }
  return distance;
}

// 0 for the same adapter, then another driver or size, another model, another vendor.
int AdapterDistance(const AdapterKey& a, const AdapterKey& b) {
  if (a.vendor != b.vendor) return 3;
  if (a.name != b.name) return 2;
  return b.Covers(a) ? 0 : 1;
}

fs::path PathFromEnvironment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

absl::StatusOr<fs::path> CacheFolder::DefaultRoot() {
  if (fs::path root = PathFromEnvironment("HONE_CACHE_DIR"); !root.empty()) return root;
  // The XDG specification says to ignore a relative path.
  if (const fs::path xdg = PathFromEnvironment("XDG_CACHE_HOME"); xdg.is_absolute())
    return xdg / "hone";
  if (const fs::path home = PathFromEnvironment("HOME"); !home.empty()) return home / ".cache/hone";
  return absl::FailedPreconditionError(
      "there is no cache folder, because HOME is not set; set HONE_CACHE_DIR");
}

fs::path CacheFolder::JournalPath(const JournalHeader& header) const {
  const std::string data = RecordText(Syntax::kJson, header.shape) + header.criteria.inputs;
  return root_ / "journals" / HashName(header.program) /
         absl::StrCat(FileName(header.adapter), "-", HashName(data), ".jsonl");
}

fs::path CacheFolder::JournalWithoutSize(const JournalHeader& header) const {
  JournalHeader older = header;
  older.adapter = header.adapter.WithoutSize();
  std::error_code ignored;
  if (older.adapter == header.adapter || fs::exists(JournalPath(header), ignored)) return {};
  const fs::path path = JournalPath(older);
  return fs::exists(path, ignored) ? path : fs::path();
}

absl::StatusOr<JournalContents> CacheFolder::ReadJournal(const JournalHeader& header) const {
  const fs::path older = JournalWithoutSize(header);
  return Journal::Read(older.empty() ? JournalPath(header) : older);
}

absl::StatusOr<std::unique_ptr<Journal>> CacheFolder::OpenJournal(
    const JournalHeader& header) const {
  const fs::path path = JournalPath(header);
  if (const fs::path older = JournalWithoutSize(header); !older.empty()) {
    HONE_RETURN_IF_ERROR(Journal::Move(older, path, header.adapter));
  }
  return Journal::Open(path, header);
}

std::vector<fs::path> CacheFolder::RelatedJournals(const JournalHeader& header) const {
  const fs::path own = JournalPath(header);
  std::vector<std::tuple<int, double, fs::path>> ranked;
  for (const fs::path& path : ListFolder(own.parent_path(), ".jsonl")) {
    if (path == own) continue;
    const absl::StatusOr<JournalHeader> other = Journal::ReadHeader(path);
    if (!other.ok() || other->program != header.program) continue;
    ranked.emplace_back(AdapterDistance(header.adapter, other->adapter),
                        ShapeDistance(header.shape, other->shape), path);
  }
  std::ranges::sort(ranked);
  std::vector<fs::path> paths;
  paths.reserve(ranked.size());
  for (auto& [adapter_distance, shape_distance, path] : ranked) paths.push_back(std::move(path));
  return paths;
}

fs::path CacheFolder::DecisionsPath(const AdapterKey& adapter) const {
  return root_ / "decisions" / (FileName(adapter) + ".toml");
}

absl::StatusOr<TunerCache> CacheFolder::LoadDecisions(const AdapterKey& adapter) const {
  HONE_ASSIGN_OR_RETURN(TunerCache own, TunerCache::LoadOrSetAside(DecisionsPath(adapter)));
  HONE_RETURN_IF_ERROR(AddLowerLayers(adapter, own));
  return own;
}

absl::Status CacheFolder::AddLowerLayers(const AdapterKey& adapter, TunerCache& own) const {
  if (const AdapterKey older = adapter.WithoutSize(); older != adapter) {
    HONE_ASSIGN_OR_RETURN(TunerCache all_sizes, TunerCache::LoadOrSetAside(DecisionsPath(older)));
    own.Underlay(std::move(all_sizes));
  }
  UnderlayShipped(*this, adapter, own);
  return absl::OkStatus();
}

std::vector<fs::path> CacheFolder::DecisionFiles() const {
  return ListFolder(root_ / "decisions", ".toml");
}

std::vector<fs::path> CacheFolder::JournalFiles() const {
  std::vector<fs::path> files;
  for (const fs::path& program : ListFolder(root_ / "journals")) {
    for (fs::path& file : ListFolder(program, ".jsonl")) files.push_back(std::move(file));
  }
  return files;
}

absl::Status CacheFolder::StoreDecision(const AdapterKey& adapter, const TunerProgramKey& program,
                                        const ShapeKey& shape, const Decision& decision) const {
  return TunerCache::Update(DecisionsPath(adapter), [&](TunerCache& cache) {
    cache.set_adapter(adapter);
    cache.SetDecision(program, shape, decision);
  });
}

}  // namespace hone
