#include "hone/bench/commands/cache_selection.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/cache/journal.h"
#include "hone/cache/shipped.h"
#include "hone/keys/key_text.h"
#include "hone/keys/quoting.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

std::string LabelOf(const std::string& problem, const ShapeKey& shape,
                    const std::optional<AdapterKey>& adapter, const std::string& program) {
  std::string label;
  for (const std::string& part : {problem.empty() ? "" : JoinKeyFields({{"problem", problem}}),
                                  shape.ToString(), adapter ? adapter->ToString() : ""}) {
    if (!part.empty()) absl::StrAppend(&label, part, " ");
  }
  return label + JoinKeyFields({{"program", program}});
}

}  // namespace

std::string CacheEntry::Label() const {
  return LabelOf(decision.problem, shape.value_or(ShapeKey()), adapter, program.fingerprint());
}

void CacheEntry::AddTo(TunerCache& cache) const {
  if (adapter) cache.set_adapter(*adapter);
  shape ? cache.SetDecision(program, *shape, decision)
        : cache.Set(program, *decision.workgroup_size);
}

void CacheEntry::EraseFrom(TunerCache& cache) const {
  shape ? cache.EraseDecision(program, *shape) : cache.EraseBareSize(program);
}

absl::StatusOr<CacheSelection> CacheSelection::Create(const std::vector<std::string>& patterns) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(false);
  CacheSelection selection;
  for (const std::string& text : patterns) {
    const RE2& pattern = *selection.patterns_.emplace_back(std::make_unique<RE2>(text, options));
    if (!pattern.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(Quoted(text), " is not an RE2 pattern: ", pattern.error()));
    }
  }
  return selection;
}

bool CacheSelection::Matches(const std::string& label) const {
  return std::ranges::all_of(
      patterns_, [&](const auto& pattern) { return RE2::PartialMatch(label, *pattern); });
}

std::vector<CacheEntry> CacheSelection::Entries(const TunerCache& cache) const {
  std::vector<CacheEntry> entries;
  const auto offer = [&](CacheEntry entry) {
    if (patterns_.empty() || Matches(entry.Label())) entries.push_back(std::move(entry));
  };
  for (const TunerProgramKey& program : cache.Programs()) {
    if (const auto size = cache.GetBareSize(program.fingerprint())) {
      offer({cache.adapter(), program, std::nullopt, {.workgroup_size = size}});
    }
    for (const ShapeKey& shape : cache.Shapes(program)) {
      if (auto decision = cache.GetDecision(program, shape))
        offer({cache.adapter(), program, shape, *std::move(decision)});
    }
  }

  return entries;
}

absl::StatusOr<std::vector<CacheEntry>> CacheSelection::Entries(
    const std::vector<std::filesystem::path>& files) const {
  std::vector<CacheEntry> entries;
  for (const std::filesystem::path& file : files) {
    HONE_ASSIGN_OR_RETURN(const TunerCache cache, LoadExistingDecisions(file));
    for (CacheEntry& entry : Entries(cache)) entries.push_back(std::move(entry));
  }
  return entries;
}

std::vector<JournalEntry> CacheSelection::Journals(const CacheFolder& folder) const {
  std::vector<JournalEntry> journals;
  for (const std::filesystem::path& path : folder.JournalFiles()) {
    const absl::StatusOr<JournalHeader> header = Journal::ReadHeader(path);
    if (!header.ok()) continue;
    ShapeKey shape;
    for (const auto& [name, value] : header->shape) shape.AddExact(name, value.ToString());
    std::string label = LabelOf(header->problem, shape, header->adapter, header->program);
    if (Matches(label)) journals.push_back({path, std::move(label)});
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
