#include "hone/bench/commands/exported_entries.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/shipped.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

bool HaveOneApi(const CacheEntry& a, const CacheEntry& b) {
  return !a.adapter || !b.adapter || a.adapter->api == b.adapter->api;
}

// Whether `newer`, which is a variant, shows that the entry's problem has been edited since. A
// problem may have a program for each type, so one of other labels counts only if the kernels
// differ.
bool IsOutdatedBy(const CacheEntry& entry, const CacheEntry& newer) {
  const Variant& now = *newer.variant;
  if (now.problem != entry.decision.problem || !HaveOneApi(entry, newer)) return false;
  if (!entry.variant) return entry.program != newer.program;
  const Variant& then = *entry.variant;
  return now.Outdates(then) ||
         (now.current_since_unix_s > then.current_since_unix_s && entry.program != newer.program &&
          (now.kernels != then.kernels || now.labels == then.labels));
}

// Leaves each program's variant the time at which it last became current on any device.
void ShareTimes(std::vector<CacheEntry>& variants, std::vector<CacheEntry>& entries) {
  std::map<std::pair<TunerProgramKey, std::string>, double> latest;
  for (const CacheEntry& entry : variants) {
    double& time = latest[{entry.program, entry.decision.variant}];
    time = std::max(time, entry.variant->current_since_unix_s);
  }
  for (std::vector<CacheEntry>* list : {&variants, &entries}) {
    for (CacheEntry& entry : *list) {
      const double time = latest[{entry.program, entry.decision.variant}];
      if (!entry.variant || entry.variant->current_since_unix_s == time) continue;
      Variant later = *entry.variant;
      later.current_since_unix_s = time;
      entry.variant = std::make_shared<const Variant>(std::move(later));
    }
  }
}

// The key's fields that are no numbers, such as a type's name.
std::string LabelsOf(const CacheEntry& entry) {
  std::vector<KeyField> fields = entry.shape.value_or(ShapeKey()).Fields();
  std::erase_if(fields, [](const KeyField& field) {
    return Value::FromWord(field.value).get_if<std::string>() == nullptr;
  });
  return JoinKeyFields(fields);
}

// Format 1 does not say when a decision was stored.
absl::Status RequireOneProgramEach(const std::vector<CacheEntry>& entries) {
  std::map<std::tuple<std::string, std::optional<Api>, std::string>, TunerProgramKey> programs;
  for (const CacheEntry& entry : entries) {
    const std::string& problem = entry.decision.problem;
    if (entry.variant || !entry.shape || problem.empty()) continue;
    const std::optional<Api> api = entry.adapter ? std::optional(entry.adapter->api) : std::nullopt;
    const TunerProgramKey& first =
        programs.try_emplace({problem, api, LabelsOf(entry)}, entry.program).first->second;
    if (first == entry.program) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        problem, " has decisions for several versions of its kernel, and the cache does not say ",
        "which is current; run `bench tune` on it again, or add a pattern such as program=",
        first.fingerprint(), " or program=", entry.program.fingerprint()));
  }
  return absl::OkStatus();
}

// Lower is better: the problem as its file has it, then the newer.
auto RankOf(const CacheEntry& entry) {
  const Variant* variant = entry.variant.get();
  return std::tuple(variant == nullptr, variant != nullptr && !variant->criteria.objective.empty(),
                    variant != nullptr && !variant->criteria.inputs.empty(),
                    variant != nullptr ? -variant->current_since_unix_s : 0);
}

// Within a rank, exact shapes come before buckets. Each entry is looked at and moved once.
void SortByRank(std::vector<CacheEntry>& entries) {
  std::vector<std::tuple<decltype(RankOf(entries[0])), bool, size_t>> order;
  order.reserve(entries.size());
  for (const CacheEntry& entry : entries) {
    const bool is_bucket =
        entry.shape && std::ranges::any_of(entry.shape->Fields(), &KeyField::bucketed);
    order.emplace_back(RankOf(entry), is_bucket, order.size());
  }
  if (std::ranges::is_sorted(order)) return;
  std::ranges::sort(order);
  std::vector<CacheEntry> sorted;
  sorted.reserve(entries.size());
  for (const auto& [rank, is_bucket, index] : order) sorted.push_back(std::move(entries[index]));
  entries = std::move(sorted);
}

// Of entries in order of rank, those that an earlier one hides: another variant of the same
// program, or a decision of format 1 whose shape has a newer one.
size_t DropHidden(std::vector<CacheEntry>& entries) {
  using Owner = std::tuple<std::string, std::optional<AdapterKey>, TunerProgramKey>;
  std::map<Owner, std::string> variants;
  std::set<std::pair<Owner, std::optional<ShapeKey>>> decided;
  size_t other_variants = 0;
  std::erase_if(entries, [&](const CacheEntry& entry) {
    Owner owner = {entry.decision.problem, entry.adapter, entry.program};
    if (entry.variant && variants.try_emplace(owner, entry.decision.variant).first->second !=
                             entry.decision.variant) {
      ++other_variants;
      return true;
    }
    if (entry.adapter) std::get<1>(owner) = entry.adapter->WithoutSize();
    if (entry.variant) decided.emplace(owner, entry.shape);
    return !entry.variant && !decided.empty() && decided.contains({owner, entry.shape});
  });
  return other_variants;
}

}  // namespace

absl::StatusOr<ExportedEntries> EntriesToExport(const CacheFlags& flags) {
  HONE_ASSIGN_OR_RETURN(const CacheSelection selection, CacheSelection::Create(flags.patterns));
  HONE_ASSIGN_OR_RETURN(const CachePlace place, flags.Place());
  // An edit counts even if the patterns leave its decisions out, unless they ask for a version.
  const bool asks_for_a_version = std::ranges::any_of(flags.patterns, [](const std::string& text) {
    return absl::StartsWithIgnoreCase(text, "program=") ||
           absl::StartsWithIgnoreCase(text, "variant=");
  });
  ExportedEntries exported;
  std::vector<CacheEntry>& entries = exported.entries;
  std::vector<CacheEntry> variants;
  for (const std::filesystem::path& file : place.files) {
    HONE_ASSIGN_OR_RETURN(const TunerCache cache, LoadExistingDecisions(file));
    MoveEntries(selection.Entries(cache), entries);
    MoveEntries(asks_for_a_version ? selection.Variants(cache) : CacheSelection().Variants(cache),
                variants);
  }
  ShareTimes(variants, entries);
  std::multimap<std::string, const CacheEntry*> variants_by_problem;
  for (const CacheEntry& variant : variants)
    variants_by_problem.emplace(variant.decision.problem, &variant);
  const size_t outdated = std::erase_if(entries, [&](const CacheEntry& entry) {
    const auto [first, last] = variants_by_problem.equal_range(entry.decision.problem);
    const auto is_own_program = [&](const auto& other) {
      return other.second->program == entry.program;
    };
    // A variant of its own program stands for a decision that has none.
    const auto own = std::find_if(first, last, is_own_program);
    const CacheEntry& dated = entry.variant || own == last ? entry : *own->second;
    return std::any_of(first, last,
                       [&](const auto& other) { return IsOutdatedBy(dated, *other.second); });
  });
  if (outdated > 0) {
    exported.notes.push_back(
        absl::StrCat("Left out ", outdated,
                     " decision(s) from before the last change to their problem's kernel, ",
                     "reference or tolerances."));
  }
  HONE_RETURN_IF_ERROR(RequireOneProgramEach(entries));
  SortByRank(entries);
  if (const size_t hidden = DropHidden(entries); hidden > 0) {
    exported.notes.push_back(
        absl::StrCat("Left out ", hidden, " decision(s) for other objectives, ",
                     "inputs or references; a pattern variant=... selects them."));
  }
  return exported;
}

}  // namespace hone
