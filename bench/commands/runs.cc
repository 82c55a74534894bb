#include "hone/bench/commands/runs.h"

#include <algorithm>
#include <iostream>
#include <iterator>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/bench/commands/output_file.h"
#include "hone/cache/journal.h"
#include "hone/util/errors.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMostListed = 20;

// A bare word stays a pattern, though a program of the problem's name may lie in the folder.
bool NamesFile(const std::string& word) {
  for (const std::string_view ending : {".json", ".jsonl", ".csv", ".tsv", ".gz"}) {
    if (absl::EndsWithIgnoreCase(word, ending)) return true;
  }
  std::error_code ignored;
  return word.find_first_of("./") != std::string::npos && std::filesystem::exists(word, ignored);
}

absl::StatusOr<std::vector<JournalEntry>> FindRecordings(const CacheFlags& flags) {
  std::vector<JournalEntry> found;
  std::vector<std::string> patterns;
  for (const std::string& word : flags.patterns) {
    if (absl::EndsWithIgnoreCase(word, ".toml")) {
      return absl::InvalidArgumentError(absl::StrCat(
          word, " holds no trials; give the problem's name, as `bench cache list` shows it"));
    }
    if (NamesFile(word)) {
      found.push_back({word, word});
    } else {
      patterns.push_back(word);
    }
  }
  if (!found.empty() && patterns.empty()) return found;
  HONE_ASSIGN_OR_RETURN(const CacheSelection selection, CacheSelection::Create(patterns));
  HONE_ASSIGN_OR_RETURN(const CacheFolder folder, flags.Folder());
  std::vector<JournalEntry> journals = selection.Journals(folder);
  // A run that was stopped at once leaves a journal with no trial.
  std::erase_if(journals, [](const JournalEntry& journal) {
    constexpr size_t kLongerThanAnyHeader = 1 << 16;
    const absl::StatusOr<std::string> text = ReadFile(journal.path, kLongerThanAnyHeader);
    return text.ok() && std::ranges::count(*text, '\n') <= 1;
  });
  if (journals.empty()) {
    return absl::NotFoundError("no journal with trials matches; `bench cache list` shows them all");
  }
  std::ranges::sort(journals, {}, &JournalEntry::label);
  found.insert(found.begin(), journals.begin(), journals.end());
  return found;
}

}  // namespace

absl::StatusOr<std::vector<Run>> LoadRuns(const CacheFlags& flags, size_t most) {
  HONE_ASSIGN_OR_RETURN(const std::vector<JournalEntry> found, FindRecordings(flags));
  if (found.size() > most) {
    std::string message = absl::StrCat(found.size(), " runs match, and the limit is ", most,
                                       "; add a pattern that tells them apart:");
    for (size_t index = 0; index < std::min(found.size(), kMostListed); ++index) {
      absl::StrAppend(&message, "\n  ", found[index].label);
    }
    return absl::InvalidArgumentError(message);
  }
  std::vector<Run> runs;
  for (const JournalEntry& entry : found) {
    Run& run = runs.emplace_back();
    HONE_ASSIGN_OR_RETURN(run.trials, ReadRecording(entry.path, &run.details));
    if (run.details.problem.empty()) run.details.problem = entry.path.filename().string();
  }
  return runs;
}

std::vector<std::string> Run::ParameterNames() const {
  std::set<std::string> names;
  const auto name_of = &Bindings::value_type::first;
  for (const Trial& trial : trials) {
    if (std::ranges::equal(trial.config, names, {}, name_of)) continue;
    for (const auto& [name, value] : trial.config) names.insert(name);
  }
  return {names.begin(), names.end()};
}

absl::Status WriteOutput(const std::string& output, std::string_view text,
                         const CacheFlags& flags) {
  if (output.empty()) {
    std::cout << text;
    return absl::OkStatus();
  }
  std::vector<std::filesystem::path> inputs = {flags.file};
  std::ranges::copy_if(flags.patterns, std::back_inserter(inputs), NamesFile);
  HONE_RETURN_IF_ERROR(CheckOutputFile("--output", output, std::move(inputs), flags.cache_dir));
  return ReplaceFile(output, text);
}

}  // namespace hone
