#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/bench/commands/cache_commands.h"
#include "hone/bench/commands/cache_selection.h"
#include "hone/bench/commands/exported_entries.h"
#include "hone/bench/commands/runs.h"
#include "hone/bench/header/c_header.h"
#include "hone/bench/output/result_formats.h"
#include "hone/bench/output/text_output.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

struct ExportFlags : CacheFlags {
  std::string output;
  std::string format;
  std::string prefix = "hone";
};

absl::StatusOr<std::string> FormatOf(const ExportFlags& flags) {
  const auto ends = [&](std::string_view ending) {
    return absl::EndsWithIgnoreCase(flags.output, ending);
  };
  if (ends(".toml")) {
    return absl::InvalidArgumentError(absl::StrCat(
        flags.output, ": export writes no decision file; use `bench cache merge --into`"));
  }
  if (ends(".gz")) {
    return absl::InvalidArgumentError(
        absl::StrCat(flags.output, ": export does not compress; pipe its output to gzip"));
  }
  if (!flags.format.empty()) return absl::AsciiStrToLower(flags.format);
  if (ends(".json")) return "t4";
  return ends(".csv") ? "csv" : "header";
}

void PrintNotes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << "Note: " << Printable(ForUser(note)) << "\n";
}

absl::StatusOr<std::string> HeaderText(const ExportFlags& flags) {
  HONE_ASSIGN_OR_RETURN(const ExportedEntries exported, EntriesToExport(flags));
  PrintNotes(exported.notes);
  if (exported.entries.empty()) {
    return absl::NotFoundError(
        "no decision to export; `bench cache list` shows what is stored, and --format t4 or csv "
        "exports trials");
  }
  HONE_ASSIGN_OR_RETURN(CHeader header, WriteCHeader(exported.entries, flags.prefix));
  PrintNotes(header.notes);
  return std::move(header.text);
}

absl::StatusOr<std::string> Text(const ExportFlags& flags) {
  HONE_ASSIGN_OR_RETURN(const std::string format, FormatOf(flags));
  if (format == "header") return HeaderText(flags);
  if (format != "t4" && format != "csv") {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown format ", format, Suggestion(format, {"header", "t4", "csv"})));
  }
  if (!flags.file.empty()) {
    return absl::InvalidArgumentError("--file: a decision file holds no trials to export");
  }
  HONE_ASSIGN_OR_RETURN(const std::vector<Run> runs, LoadRuns(flags, 1));
  return format == "t4" ? T4Text(runs.front()) : CsvText(runs.front());
}

absl::Status Export(const ExportFlags& flags) {
  HONE_ASSIGN_OR_RETURN(const std::string text, Text(flags));
  return WriteOutput(flags.output, text, flags);
}

}  // namespace

Subcommand ExportCommand() {
  const auto flags = std::make_shared<ExportFlags>();
  return {"export",
          "Write decisions as a C header, or a run's trials as T4 or CSV",
          "bench export gemm H100 --output trials.csv",
          {
              {"PATTERN", "RE2 patterns that an entry's line must all match, or a recording",
               &flags->patterns},
              flags->FolderFlag(),
              flags->FileFlag(),
              {"--output", "The file to write, in place of standard output", &flags->output},
              {"--format", "header, t4 or csv; by default t4 for a .json file and csv for a .csv",
               &flags->format},
              {"--prefix", "What the header's names start with", &flags->prefix},
          },
          [=] { return Export(*flags); }};
}

}  // namespace hone
