#include "hone/cache/tuner_cache.h"

#include <algorithm>
#include <map>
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
  if (from.adapter && into.adapter.value_or(*from.adapter).Covers(*from.adapter)) {
    into.adapter = from.adapter;
  }
  MergeEntries(from.sizes, same_file, into.sizes);
  for (const auto& [name, shapes] : from.sections)
    MergeEntries(shapes, same_file, into.sections[name]);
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
  table_.sections.merge(other.table_.sections);
  for (auto& [name, shapes] : other.table_.sections) table_.sections[name].merge(shapes);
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
  for (const std::string& variant : CurrentVariantIds(program)) {
    const std::vector<ShapeKey> shapes = Shapes(program, variant);
    for (const ShapeKey& shape : std::views::reverse(shapes)) {
      const std::optional<Decision> decision = GetDecision(program, shape, variant);
      if (decision && decision->workgroup_size) return decision->workgroup_size;
    }
  }
  return std::nullopt;
}

void TunerCache::Set(std::string fingerprint, WorkgroupSize size) {
  table_.sizes[std::move(fingerprint)] = {size};
}

const DecisionTable::Section* TunerCache::Find(const TunerProgramKey& program,
                                               std::string_view variant) const {
  const auto found =
      table_.sections.find(DecisionTable::SectionOrder::Name(program.fingerprint(), variant));
  return found == table_.sections.end() ? nullptr : &found->second;
}

std::vector<std::string> TunerCache::CurrentVariantIds(const TunerProgramKey& program) const {
  std::vector<std::string> ids = VariantIds(program);
  if (ids.size() < 2) return ids;
  std::map<std::string, Variant> variants;
  for (const std::string& id : ids) variants[id] = GetVariant(program, id).value_or(Variant());
  std::erase_if(ids, [&](const std::string& id) {
    return std::ranges::any_of(
        variants, [&](const auto& other) { return other.second.Outdates(variants.at(id)); });
  });
  std::ranges::sort(ids, std::greater(),
                    [&](const std::string& id) { return variants.at(id).current_since_unix_s; });
  return ids;
}

std::optional<Decision> TunerCache::GetDecision(const TunerProgramKey& program,
                                                const ShapeKey& shape) const {
  for (const std::string& variant : CurrentVariantIds(program)) {
    if (std::optional<Decision> decision = GetDecision(program, shape, variant)) return decision;
  }
  return std::nullopt;
}

std::optional<Decision> TunerCache::GetDecision(const TunerProgramKey& program,
                                                const ShapeKey& shape,
                                                std::string_view variant) const {
  const DecisionTable::Section* shapes = Find(program, variant);
  if (shapes == nullptr) return std::nullopt;
  const auto found = shapes->find(shape.ToString());
  if (found == shapes->end()) return std::nullopt;
  absl::StatusOr<Decision> decision = DecodeDecision(found->second.value);
  if (!decision.ok()) return std::nullopt;
  decision->variant = variant;
  return *std::move(decision);
}

void TunerCache::SetDecision(const TunerProgramKey& program, const ShapeKey& shape,
                             const Decision& decision) {
  table_.sections[{program.fingerprint(), decision.variant}][shape.ToString()] = {
      EncodeDecision(decision)};
}

void TunerCache::EraseDecision(const TunerProgramKey& program, const ShapeKey& shape,
                               std::string_view variant) {
  const auto shapes =
      table_.sections.find(DecisionTable::SectionOrder::Name(program.fingerprint(), variant));
  if (shapes == table_.sections.end()) return;
  shapes->second.erase(shape.ToString());
  if (shapes->second.empty()) table_.sections.erase(shapes);
}

std::optional<Variant> TunerCache::GetVariant(const TunerProgramKey& program,
                                              std::string_view id) const {
  const DecisionTable::Section* section = Find(program, id);
  if (section == nullptr) return std::nullopt;
  const auto found = section->find(kAboutVariant);
  if (found == section->end()) return std::nullopt;
  absl::StatusOr<Variant> variant = DecodeVariant(found->second.value);
  if (!variant.ok()) return std::nullopt;
  return *std::move(variant);
}

std::vector<std::pair<TunerProgramKey, Variant>> TunerCache::Variants() const {
  std::vector<std::pair<TunerProgramKey, Variant>> variants;
  for (const auto& [program, id] : std::views::keys(table_.sections)) {
    if (id.empty()) continue;
    if (std::optional<Variant> variant = GetVariant(TunerProgramKey(program), id)) {
      variants.emplace_back(program, *std::move(variant));
    }
  }
  return variants;
}

void TunerCache::SetVariant(const TunerProgramKey& program, const Variant& variant) {
  table_.sections[{program.fingerprint(), variant.Id()}][std::string(kAboutVariant)] = {
      EncodeVariant(variant)};
}

std::vector<TunerProgramKey> TunerCache::Programs() const {
  std::vector<std::string> fingerprints;
  std::ranges::set_union(std::views::keys(table_.sizes),
                         std::views::keys(std::views::keys(table_.sections)),
                         std::back_inserter(fingerprints));
  const auto repeats = std::ranges::unique(fingerprints);
  return {std::make_move_iterator(fingerprints.begin()), std::make_move_iterator(repeats.begin())};
}

std::vector<std::string> TunerCache::VariantIds(const TunerProgramKey& program) const {
  std::vector<std::string> ids;
  for (auto section = table_.sections.lower_bound(
           DecisionTable::SectionOrder::Name(program.fingerprint(), ""));
       section != table_.sections.end() && section->first.first == program.fingerprint();
       ++section) {
    ids.push_back(section->first.second);
  }
  return ids;
}

std::vector<ShapeKey> TunerCache::Shapes(const TunerProgramKey& program) const {
  std::vector<ShapeKey> shapes;
  for (const std::string& variant : VariantIds(program)) {
    std::vector<ShapeKey> more = Shapes(program, variant);
    if (!shapes.empty()) {
      std::vector<ShapeKey> both;
      std::ranges::set_union(shapes, more, std::back_inserter(both));
      more = std::move(both);
    }
    shapes = std::move(more);
  }
  return shapes;
}

std::vector<ShapeKey> TunerCache::Shapes(const TunerProgramKey& program,
                                         std::string_view variant) const {
  std::vector<ShapeKey> shapes;
  const DecisionTable::Section* section = Find(program, variant);
  if (section == nullptr) return shapes;
  for (const auto& [text, decision] : *section) {
    if (text == kAboutVariant) continue;
    if (absl::StatusOr<ShapeKey> shape = ShapeKey::Parse(text); shape.ok())
      shapes.push_back(*std::move(shape));
  }
  std::ranges::sort(shapes);
  return shapes;
}

size_t TunerCache::size() const {
  size_t count = table_.sizes.size();
  for (const auto& [name, shapes] : table_.sections) {
    count += shapes.size() - shapes.count(kAboutVariant);
  }
  return count;
}

}  // namespace hone
