#include "hone/cache/tuner_cache.h"

#include <algorithm>
#include <ranges>
#include <system_error>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/storage/file_lock.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestFile = size_t{1} << 30;

// Through links, so that a linked file has one lock and stays linked when it is replaced.
fs::path Resolved(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

// Whether Load failed over what the file holds, and not because it is out of reach.
bool IsDamage(const absl::Status& status, const fs::path& path) {
  return absl::IsInvalidArgument(status) && ReadFile(path, kLargestFile).ok();
}

// The caller holds the file's lock.
absl::StatusOr<TunerCache> LoadLocked(const fs::path& path) {
  absl::StatusOr<TunerCache> cache = TunerCache::Load(path);
  if (!IsDamage(cache.status(), path)) return cache;
  std::string aside = path.string() + ".damaged";
  std::error_code error;
  for (int copy = 2; fs::exists(aside, error); ++copy)
    aside = absl::StrCat(path.string(), ".damaged", copy);
  fs::rename(path, aside, error);
  if (error) {
    return absl::UnavailableError(
        absl::StrCat(cache.status().message(), "; cannot set it aside: ", error.message()));
  }
  LOG(WARNING) << cache.status().message() << "; the damaged file is set aside as " << aside;
  return TunerCache();
}

// With `same_file`, an entry that `from` merely loaded may be stale, so it only fills a gap.
template <typename Entries>
void MergeEntries(const Entries& from, bool same_file, Entries& into) {
  for (const auto& [key, entry] : from) {
    if (!same_file || !entry.from_file || !into.contains(key)) into[key] = {entry.value};
  }
}

void MergeTables(const DecisionTable& from, bool same_file, DecisionTable& into) {
  if (!into.adapter.has_value()) into.adapter = from.adapter;
  MergeEntries(from.sizes, same_file, into.sizes);
  for (const auto& [program, shapes] : from.decisions)
    MergeEntries(shapes, same_file, into.decisions[program]);
}

}  // namespace

absl::StatusOr<TunerCache> TunerCache::Parse(std::string_view text, std::string_view name) {
  TunerCache cache;
  HONE_ASSIGN_OR_RETURN(cache.table_, ParseDecisionFile(text, name));
  return cache;
}

absl::StatusOr<TunerCache> TunerCache::Load(const fs::path& path) {
  const absl::StatusOr<std::string> text = ReadTextFile(path, kLargestFile);
  if (absl::IsNotFound(text.status())) return TunerCache();
  HONE_RETURN_IF_ERROR(text.status());
  HONE_ASSIGN_OR_RETURN(TunerCache cache, Parse(*text, path.native()));
  cache.origin_ = Resolved(path);
  return cache;
}

absl::StatusOr<TunerCache> TunerCache::LoadOrSetAside(const fs::path& path) {
  absl::StatusOr<TunerCache> cache = Load(path);
  if (!IsDamage(cache.status(), path)) return cache;
  const fs::path file = Resolved(path);
  const absl::StatusOr<ReplacementLock> lock = ReplacementLock::Acquire(file);
  // Read again, because another process may have replaced it since.
  if (lock.ok()) return LoadLocked(file);
  LOG(WARNING) << cache.status().message()
               << "; ignoring the damaged file, which cannot be set aside: "
               << lock.status().message();
  return TunerCache();
}

absl::Status TunerCache::Update(const fs::path& path,
                                const std::function<void(TunerCache&)>& change) {
  const fs::path file = Resolved(path);
  HONE_ASSIGN_OR_RETURN(const ReplacementLock lock, ReplacementLock::Acquire(file));
  HONE_ASSIGN_OR_RETURN(TunerCache cache, LoadLocked(file));
  change(cache);
  return ReplaceFile(file, cache.ToString());
}

absl::Status TunerCache::Save(const fs::path& path) const {
  return Update(path, [&](TunerCache& stored) {
    MergeTables(table_, origin_ == stored.origin_, stored.table_);
  });
}

void TunerCache::Merge(const TunerCache& other) { MergeTables(other.table_, false, table_); }

void TunerCache::Underlay(TunerCache other) {
  // A program's decisions hide a bare size from below, which Get would otherwise prefer.
  std::erase_if(other.table_.sizes, [&](const auto& size) { return Get(size.first).has_value(); });
  table_.sizes.merge(other.table_.sizes);
  for (auto& [program, shapes] : other.table_.decisions) table_.decisions[program].merge(shapes);
}

std::optional<TunerCache::WorkgroupSize> TunerCache::GetBareSize(
    std::string_view fingerprint) const {
  const auto found = table_.sizes.find(fingerprint);
  if (found == table_.sizes.end()) return std::nullopt;
  return found->second.value;
}

std::optional<TunerCache::WorkgroupSize> TunerCache::Get(std::string_view fingerprint) const {
  if (const auto size = GetBareSize(fingerprint)) return size;
  const TunerProgramKey program{std::string(fingerprint)};
  const std::vector<ShapeKey> shapes = Shapes(program);
  for (const ShapeKey& shape : std::views::reverse(shapes)) {
    const std::optional<Decision> decision = GetDecision(program, shape);
    if (decision.has_value() && decision->workgroup_size.has_value())
      return decision->workgroup_size;
  }
  return std::nullopt;
}

void TunerCache::Set(std::string fingerprint, WorkgroupSize size) {
  table_.sizes[std::move(fingerprint)] = {size};
}

std::optional<Decision> TunerCache::GetDecision(const TunerProgramKey& program,
                                                const ShapeKey& shape) const {
  const auto shapes = table_.decisions.find(program.fingerprint());
  if (shapes == table_.decisions.end()) return std::nullopt;
  const auto found = shapes->second.find(shape.ToString());
  if (found == shapes->second.end()) return std::nullopt;
  absl::StatusOr<Decision> decision = DecodeDecision(found->second.value);
  if (!decision.ok()) return std::nullopt;
  return *std::move(decision);
}

void TunerCache::SetDecision(const TunerProgramKey& program, const ShapeKey& shape,
                             const Decision& decision) {
  table_.decisions[program.fingerprint()][shape.ToString()] = {EncodeDecision(decision)};
}

void TunerCache::EraseDecision(const TunerProgramKey& program, const ShapeKey& shape) {
  const auto shapes = table_.decisions.find(program.fingerprint());
  if (shapes == table_.decisions.end()) return;
  shapes->second.erase(shape.ToString());
  if (shapes->second.empty()) table_.decisions.erase(shapes);
}

std::vector<TunerProgramKey> TunerCache::Programs() const {
  std::vector<std::string> fingerprints;
  std::ranges::set_union(std::views::keys(table_.sizes), std::views::keys(table_.decisions),
                         std::back_inserter(fingerprints));
  return {std::make_move_iterator(fingerprints.begin()),
          std::make_move_iterator(fingerprints.end())};
}

std::vector<ShapeKey> TunerCache::Shapes(const TunerProgramKey& program) const {
  std::vector<ShapeKey> shapes;
  const auto found = table_.decisions.find(program.fingerprint());
  if (found == table_.decisions.end()) return shapes;
  for (const auto& [text, decision] : found->second) {
    if (absl::StatusOr<ShapeKey> shape = ShapeKey::Parse(text); shape.ok())
      shapes.push_back(*std::move(shape));
  }
  std::ranges::sort(shapes);
  return shapes;
}

size_t TunerCache::size() const {
  size_t count = table_.sizes.size();
  for (const auto& [program, shapes] : table_.decisions) count += shapes.size();
  return count;
}

}  // namespace hone
