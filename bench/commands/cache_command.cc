// bench cache: list, show, merge and prune.

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "hone/bench/commands/cache_commands.h"
#include "hone/bench/commands/cache_selection.h"
#include "hone/bench/output/json_writer.h"
#include "hone/cache/binary_cache.h"
#include "hone/cache/shipped.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

struct Flags : CacheFlags {
  bool json = false;
  bool dry_run = false;
  bool binaries = false;
  std::vector<std::string> sources;
};

// Everything that the flags select.
struct Selected {
  CachePlace place;
  CacheSelection selection;
  std::vector<CacheEntry> entries;
  std::vector<JournalEntry> journals;
  uint64_t binary_bytes = 0;
};

// What only a cache folder has.
void AddFolder(const CacheSelection& selection, Selected& selected) {
  if (const std::optional<CacheFolder>& folder = selected.place.folder) {
    selected.journals = selection.Journals(*folder);
    selected.binary_bytes = BinaryCache(folder->BinariesFolder()).SizeInBytes();
  }
}

absl::StatusOr<Selected> Select(const Flags& flags) {
  Selected selected;
  HONE_ASSIGN_OR_RETURN(selected.selection, CacheSelection::Create(flags.patterns));
  HONE_ASSIGN_OR_RETURN(selected.place, flags.Place());
  HONE_ASSIGN_OR_RETURN(selected.entries, selected.selection.Entries(selected.place.files));
  AddFolder(selected.selection, selected);
  return selected;
}

void WriteChoice(JsonWriter& json, const Choice& choice) {
  json.Object({{"config", choice.config}, {"time_ms", choice.time_ms}});
}

void WriteEvidence(JsonWriter& json, const std::optional<Evidence>& evidence) {
  if (!evidence) return json.Write(nullptr);
  json.Object({{"finished", evidence->finished},
               {"stop_reason", evidence->stop_reason},
               {"trials", evidence->trials},
               {"reference", evidence->reference},
               {"shape", evidence->shape},
               {"verified_shapes", evidence->verified_shapes}});
}

void WriteEntry(JsonWriter& json, const CacheEntry& entry) {
  const Decision& decision = entry.decision;
  const auto text_of = [](const auto& key) {
    return key ? std::optional(key->ToString()) : std::nullopt;
  };
  const auto winner = [&](JsonWriter& writer) {
    entry.shape ? WriteChoice(writer, decision.winner) : writer.Write(nullptr);
  };
  const auto evidence = [&](JsonWriter& writer) { WriteEvidence(writer, decision.evidence); };
  json.Object({{"problem", decision.problem},
               {"program", entry.program.fingerprint()},
               {"adapter", text_of(entry.adapter)},
               {"shape", text_of(entry.shape)},
               {"winner", winner},
               {"runners_up", JsonArray(decision.runners_up, WriteChoice)},
               {"workgroup_size", decision.workgroup_size},
               {"variant", decision.variant},
               {"objective", entry.variant ? entry.variant->criteria.objective : ""},
               {"evidence", evidence}});
}

void WriteJournal(JsonWriter& json, const JournalEntry& journal) {
  json.Object({{"label", journal.label}, {"path", journal.path.string()}});
}

void PrintEvidence(const Evidence& evidence) {
  std::cout << "  search     " << (evidence.finished ? "finished" : "not finished") << " ("
            << evidence.stop_reason << "), " << evidence.trials << " trial(s)\n";
  if (!evidence.reference.empty()) std::cout << "  reference  " << evidence.reference << "\n";
  std::cout << "  timed at   " << ToString(evidence.shape) << "\n";
  for (const Bindings& shape : evidence.verified_shapes) {
    std::cout << "  verified   " << ToString(shape) << "\n";
  }
}

void PrintChoices(const CacheEntry& entry) {
  const auto print = [](std::string_view rank, const Choice& choice) {
    std::cout << absl::StreamFormat("  %-10s %10.4g ms  %s\n", rank, choice.time_ms,
                                    ToString(choice.config));
  };
  if (entry.shape) print("winner", entry.decision.winner);
  for (const Choice& choice : entry.decision.runners_up) print("runner-up", choice);
  if (const auto& size = entry.decision.workgroup_size)
    std::cout << "  workgroup  " << absl::StrJoin(*size, " x ") << "\n";
  if (entry.decision.evidence) PrintEvidence(*entry.decision.evidence);
}

void Print(const Selected& selected, const Flags& flags, bool in_full) {
  if (flags.json) {
    std::cout << JsonText({{"decisions", JsonArray(selected.entries, WriteEntry)},
                           {"journals", JsonArray(selected.journals, WriteJournal)},
                           {"binary_bytes", selected.binary_bytes}});
    return;
  }
  for (const CacheEntry& entry : selected.entries) {
    std::cout << "decision " << entry.Label() << "\n";
    if (in_full) PrintChoices(entry);
  }
  for (const JournalEntry& journal : selected.journals) {
    std::cout << "journal  " << journal.label << "\n";
    if (in_full) std::cout << "  " << journal.path.string() << "\n";
  }
}

std::string Totals(const Selected& selected) {
  return absl::StrFormat(
      "%d decision(s), %d journal(s) and %.1f MiB of binaries in %s", selected.entries.size(),
      selected.journals.size(), static_cast<double>(selected.binary_bytes) / (1 << 20),
      (selected.place.folder ? selected.place.folder->root() : selected.place.files[0]).string());
}

absl::Status List(const Flags& flags, bool in_full) {
  HONE_ASSIGN_OR_RETURN(const Selected selected, Select(flags));
  Print(selected, flags, in_full);
  std::cerr << Totals(selected) << "\n";
  return absl::OkStatus();
}

// What is selected for removal must be named, and not merely contain a pattern.
absl::StatusOr<Selected> SelectByWholeNames(const Flags& flags) {
  Selected selected;
  HONE_ASSIGN_OR_RETURN(selected.selection, CacheSelection::Create(flags.patterns));
  HONE_ASSIGN_OR_RETURN(selected.place, flags.Place());
  // Which problems there are is known only after a first pass, which may select too much.
  std::set<std::string> problems;
  selected.selection.RequireWholeNames(problems);
  HONE_ASSIGN_OR_RETURN(selected.entries,
                        selected.selection.Entries(selected.place.files, &problems));
  AddFolder(CacheSelection(), selected);
  for (const JournalEntry& journal : selected.journals) problems.insert(journal.problem);
  selected.selection.RequireWholeNames(problems);
  std::erase_if(selected.entries, [&](const CacheEntry& entry) {
    return !selected.selection.Matches(entry.Label());
  });
  std::erase_if(selected.journals, [&](const JournalEntry& journal) {
    return !selected.selection.Matches(journal.label);
  });
  return selected;
}

// Whether there was any.
bool EraseSelected(const CacheSelection& selection, TunerCache& cache) {
  const std::vector<CacheEntry> entries = selection.Entries(cache);
  const std::vector<CacheEntry> variants = selection.Variants(cache);
  for (const CacheEntry& entry : entries) entry.EraseFrom(cache);
  for (const CacheEntry& entry : variants) {
    if (cache.Shapes(entry.program, entry.decision.variant).empty()) {
      cache.EraseVariant(entry.program, entry.decision.variant);
    }
  }
  return !entries.empty() || !variants.empty();
}

absl::Status Remove(const Selected& selected) {
  for (const fs::path& file : selected.place.files) {
    HONE_ASSIGN_OR_RETURN(TunerCache copy, LoadExistingDecisions(file));
    if (!EraseSelected(selected.selection, copy)) continue;
    HONE_RETURN_IF_ERROR(TunerCache::Update(
        file, [&](TunerCache& cache) { EraseSelected(selected.selection, cache); }));
  }
  for (const JournalEntry& journal : selected.journals) {
    std::error_code error;
    fs::remove(journal.path, error);
    if (error)
      return absl::UnavailableError(
          absl::StrCat(journal.path.string(), ": cannot remove: ", error.message()));
  }
  return absl::OkStatus();
}

absl::Status Prune(const Flags& flags) {
  // An unset shell variable must not empty the cache.
  if (std::ranges::count(flags.patterns, "") > 0 || (flags.patterns.empty() && !flags.binaries)) {
    return absl::InvalidArgumentError(
        "say what to remove: a pattern (. for everything), or --binaries");
  }
  HONE_ASSIGN_OR_RETURN(Selected selected, SelectByWholeNames(flags));
  if (!flags.binaries) selected.binary_bytes = 0;
  if (flags.patterns.empty()) {
    selected.entries.clear();
    selected.journals.clear();
  }
  if (!flags.dry_run && !flags.patterns.empty()) HONE_RETURN_IF_ERROR(Remove(selected));
  if (!flags.dry_run && selected.binary_bytes > 0) {
    HONE_RETURN_IF_ERROR(BinaryCache(selected.place.folder->BinariesFolder()).Shrink(0));
  }
  Print(selected, flags, false);
  std::cerr << (flags.dry_run ? "Would remove " : "Removed ") << Totals(selected) << "\n";
  return absl::OkStatus();
}

// Later sources come later, so that they win.
absl::StatusOr<std::vector<CacheEntry>> EntriesToMerge(const Flags& flags) {
  if (flags.sources.empty() && flags.file.empty()) {
    return absl::InvalidArgumentError(
        "name the files or folders to merge, or a file to merge your own decisions --into");
  }
  std::vector<fs::path> files;
  if (flags.sources.empty()) {
    HONE_ASSIGN_OR_RETURN(const CacheFolder own, flags.Folder());
    files = own.DecisionFiles();
  }
  for (const std::string& source : flags.sources) {
    std::error_code ignored;
    const std::vector<fs::path> found = fs::is_directory(source, ignored)
                                            ? CacheFolder(source).DecisionFiles()
                                            : std::vector<fs::path>{source};
    if (found.empty())
      return absl::NotFoundError(absl::StrCat(source, ": no decisions/*.toml in this folder"));
    files.insert(files.end(), found.begin(), found.end());
  }
  HONE_ASSIGN_OR_RETURN(const CacheSelection selection, CacheSelection::Create(flags.patterns));
  return selection.Entries(files);
}

absl::StatusOr<fs::path> Destination(const Flags& flags, const CacheEntry& entry) {
  if (!flags.file.empty()) return flags.file;
  if (!entry.adapter) {
    return absl::InvalidArgumentError(absl::StrCat(
        entry.Label(), ": its file names no device, so it can only be merged --into a file"));
  }
  HONE_ASSIGN_OR_RETURN(const CacheFolder folder, flags.Folder());
  return folder.DecisionsPath(*entry.adapter);
}

absl::Status Merge(const Flags& flags) {
  HONE_ASSIGN_OR_RETURN(const std::vector<CacheEntry> entries, EntriesToMerge(flags));
  // Nothing is written until every entry has a place.
  std::map<fs::path, TunerCache> merged;
  for (const CacheEntry& entry : entries) {
    HONE_ASSIGN_OR_RETURN(const fs::path path, Destination(flags, entry));
    if (!merged.contains(path)) {
      HONE_ASSIGN_OR_RETURN(merged[path], TunerCache::Load(path));
    }
    const std::optional<AdapterKey>& owner = merged[path].adapter();
    if (owner && entry.adapter && !owner->Covers(*entry.adapter) &&
        !entry.adapter->Covers(*owner)) {
      return absl::InvalidArgumentError(absl::StrCat(
          path.string(), ": a file holds one device's decisions, but there are some for ",
          owner->ToString(), " and for ", entry.adapter->ToString(), "; choose with --match"));
    }
    entry.AddTo(merged[path]);
  }
  for (const auto& [path, cache] : merged) HONE_RETURN_IF_ERROR(cache.Save(path));
  std::cout << (flags.json ? JsonText({{"merged", entries.size()}})
                           : absl::StrFormat("Merged %d decision(s) into %d file(s)\n",
                                             entries.size(), merged.size()));
  return absl::OkStatus();
}

}  // namespace

Subcommand CacheCommand() {
  const auto flags = std::make_shared<Flags>();
  const std::vector<Flag> selecting = {flags->PatternsFlag(), flags->FolderFlag(),
                                       flags->FileFlag(), JsonFlag(flags->json)};
  std::vector<Flag> pruning = selecting;
  pruning.front().help =
      "Whole names or fields, such as gemm or n=100, that an entry must all have";
  pruning.push_back({"--binaries", "Remove all compiled binaries", &flags->binaries});
  pruning.push_back({"--dry-run", "Only list what would be removed", &flags->dry_run});
  const std::vector<Flag> merging = {
      {"SOURCE", "Decision files or cache folders; by default your own cache", &flags->sources},
      {"--into", "The decision file to write, in place of your own cache", &flags->file},
      {"--match", "An RE2 pattern that an entry's line must match", &flags->patterns},
      flags->FolderFlag(),
      JsonFlag(flags->json),
  };
  const auto list = [=] { return List(*flags, false); };
  return {"cache",
          "List, show, merge and prune what is stored",
          "bench cache list gemm",
          {flags->FolderFlag(), JsonFlag(flags->json)},
          list,
          {
              {"list", "List decisions and journals", "bench cache list gemm", selecting, list},
              {"show", "Show winners and runners-up", "bench cache show gemm vulkan", selecting,
               [=] { return List(*flags, true); }},
              {"merge", "Merge decisions; the last source wins",
               "bench cache merge --match H100 --into h100.toml", merging,
               [=] { return Merge(*flags); }},
              {"prune", "Remove decisions and journals", "bench cache prune driver=570", pruning,
               [=] { return Prune(*flags); }},
          }};
}

}  // namespace hone
