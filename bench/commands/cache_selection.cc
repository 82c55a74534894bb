#include "hone/bench/commands/cache_selection.h"

#include <algorithm>
#include <iterator>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/cache/journal.h"
#include "hone/cache/shipped.h"
#include "hone/keys/key_text.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

std::string LabelOf(const std::string& problem, const ShapeKey& shape,
                    const std::optional<AdapterKey>& adapter, const std::string& program,
                    const Criteria& criteria) {
  std::string label;
  for (const std::string& part : {problem.empty() ? "" : JoinKeyFields({{"problem", problem}}),
                                  shape.ToString(), adapter ? adapter->ToString() : ""}) {
    if (!part.empty()) absl::StrAppend(&label, part, " ");
  }
  std::vector<KeyField> fields = {{"objective", criteria.objective},
                                  {"host_reference", criteria.host_reference},
                                  {"inputs", criteria.inputs}};
  std::erase_if(fields, [](const KeyField& field) { return field.value.empty(); });
  fields.push_back({"program", program});
  return label + JoinKeyFields(fields);
}

std::shared_ptr<const Variant> SharedVariant(const TunerCache& cache,
                                             const TunerProgramKey& program,
                                             const std::string& id) {
  std::optional<Variant> variant = cache.GetVariant(program, id);
  return variant ? std::make_shared<const Variant>(*std::move(variant)) : nullptr;
}

}  // namespace

std::string CacheEntry::Label() const {
  const std::string label =
      LabelOf(decision.problem, shape.value_or(ShapeKey()), adapter, program.fingerprint(),
              variant ? variant->criteria : Criteria());
  if (decision.variant.empty()) return label;
  return absl::StrCat(label, " ", JoinKeyFields({{"variant", decision.variant}}));
}

void CacheEntry::AddTo(TunerCache& cache) const {
  if (adapter && cache.adapter().value_or(*adapter).Covers(*adapter)) cache.set_adapter(*adapter);
  if (variant) {
    // An older file must not make the problem's earlier kernels current again.
    Variant merged = *variant;
    const Variant known = cache.GetVariant(program, decision.variant).value_or(Variant());
    merged.current_since_unix_s = std::max(merged.current_since_unix_s, known.current_since_unix_s);
    cache.SetVariant(program, merged);
  }
  shape ? cache.SetDecision(program, *shape, decision)
        : cache.Set(program, *decision.workgroup_size);
}

void CacheEntry::EraseFrom(TunerCache& cache) const {
  shape ? cache.EraseDecision(program, *shape, decision.variant) : cache.EraseBareSize(program);
}

void MoveEntries(std::vector<CacheEntry> from, std::vector<CacheEntry>& to) {
  if (to.empty()) {
    to = std::move(from);
  } else {
    to.insert(to.end(), std::move_iterator(from.begin()), std::move_iterator(from.end()));
  }
}

absl::StatusOr<CacheSelection> CacheSelection::Create(const std::vector<std::string>& patterns) {
  CacheSelection selection;
  for (const std::string& text : patterns) {
    HONE_ASSIGN_OR_RETURN(EntryPattern pattern, EntryPattern::Create(text));
    selection.patterns_.push_back(std::move(pattern));
  }
  return selection;
}

void CacheSelection::RequireWholeNames(const std::set<std::string>& problems) {
  requires_whole_names_ = true;
  for (EntryPattern& pattern : patterns_) pattern.SetProblems(problems);
}

bool CacheSelection::Matches(const std::string& label) const {
  return std::ranges::all_of(patterns_, [&](const EntryPattern& pattern) {
    return requires_whole_names_ ? pattern.Names(label) : pattern.OccursIn(label);
  });
}

std::vector<CacheEntry> CacheSelection::Variants(const TunerCache& cache) const {
  std::vector<CacheEntry> entries;
  for (const TunerProgramKey& program : cache.Programs()) {
    for (const std::string& id : cache.VariantIds(program)) {
      CacheEntry entry = {
          cache.adapter(), program, {}, {.variant = id}, SharedVariant(cache, program, id)};
      if (!entry.variant) continue;
      entry.decision.problem = entry.variant->problem;
      if (patterns_.empty() || Matches(entry.Label())) entries.push_back(std::move(entry));
    }
  }
  return entries;
}

std::vector<CacheEntry> CacheSelection::Entries(const TunerCache& cache,
                                                std::set<std::string>* problems) const {
  std::vector<CacheEntry> entries;
  if (patterns_.empty()) entries.reserve(cache.size());
  const auto offer = [&](CacheEntry&& entry) {
    if (problems != nullptr) problems->insert(entry.decision.problem);
    if (patterns_.empty() || Matches(entry.Label())) entries.push_back(std::move(entry));
  };
  for (const TunerProgramKey& program : cache.Programs()) {
    if (const auto size = cache.GetBareSize(program.fingerprint())) {
      offer({cache.adapter(), program, std::nullopt, {.workgroup_size = size}});
    }
    for (const std::string& id : cache.VariantIds(program)) {
      const std::shared_ptr<const Variant> variant = SharedVariant(cache, program, id);
      for (const ShapeKey& shape : cache.Shapes(program, id)) {
        if (auto decision = cache.GetDecision(program, shape, id))
          offer({cache.adapter(), program, shape, *std::move(decision), variant});
      }
    }
  }

  return entries;
}

absl::StatusOr<std::vector<CacheEntry>> CacheSelection::Entries(
    const std::vector<std::filesystem::path>& files, std::set<std::string>* problems) const {
  std::vector<CacheEntry> entries;
  for (const std::filesystem::path& file : files) {
    HONE_ASSIGN_OR_RETURN(const TunerCache cache, LoadExistingDecisions(file));
    MoveEntries(Entries(cache, problems), entries);
  }
  return entries;
}

std::vector<JournalEntry> CacheSelection::Journals(const CacheFolder& folder) const {
  std::vector<JournalEntry> journals;
  for (const std::filesystem::path& path : folder.JournalFiles()) {
    const absl::StatusOr<JournalHeader> header = Journal::ReadHeader(path);
    if (!header.ok()) continue;
    std::string label = LabelOf(header->problem, ShapeKey::Exactly(header->shape), header->adapter,
                                header->program, {.inputs = header->criteria.inputs});
    if (Matches(label)) journals.push_back({path, std::move(label), header->problem});
  }
  return journals;
}

absl::StatusOr<CacheFolder> CacheFlags::Folder() const {
  HONE_ASSIGN_OR_RETURN(const std::filesystem::path root, cache_dir.empty()
                                                              ? CacheFolder::DefaultRoot()
                                                              : std::filesystem::path(cache_dir));
  if (std::error_code ignored; std::filesystem::is_regular_file(root, ignored)) {
    return absl::InvalidArgumentError(absl::StrCat(root.string(), ": a file, not a cache folder"));
  }
  return CacheFolder(root);
}

absl::StatusOr<CachePlace> CacheFlags::Place() const {
  if (!file.empty() && !cache_dir.empty())
    return absl::InvalidArgumentError("give --file or --cache-dir, not both");
  if (!file.empty()) return CachePlace{.files = {file}};
  HONE_ASSIGN_OR_RETURN(const CacheFolder folder, Folder());
  return CachePlace{folder, folder.DecisionFiles()};
}

absl::StatusOr<std::vector<CacheEntry>> CacheFlags::SelectedEntries() const {
  HONE_ASSIGN_OR_RETURN(const CacheSelection selection, CacheSelection::Create(patterns));
  HONE_ASSIGN_OR_RETURN(const CachePlace place, Place());
  return selection.Entries(place.files);
}

}  // namespace hone
