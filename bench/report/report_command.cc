// `bench report`: puts the trials into the page of bench/report/page/, whose scripts draw them.

#include "hone/bench/report/report_command.h"

#include <array>
#include <iostream>
#include <map>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/bench/commands/runs.h"
#include "hone/bench/output/json_writer.h"
#include "hone/bench/report/report_data.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMostRuns = 64;

constexpr auto kFiles = std::to_array<std::array<std::string_view, 2>>({
#include "bench/report/report_files.inc"
});

std::string Page(const std::vector<Run>& runs) {
  JsonWriter json(JsonWriter::Style::kCompact);
  json.Array(runs, [&](const Run& run) { WriteReportData(json, run); });
  // With no "<" in it, no text can end the element that holds the data.
  std::map<std::string, std::string> parts = {
      {"{{runs}}", absl::StrReplaceAll(std::move(json).Finish(), {{"<", "\\u003c"}})}};
  for (const auto& [name, text] : kFiles) parts[absl::StrCat("{{", name, "}}")] = text;
  return absl::StrReplaceAll(parts.at("{{page.html}}"), parts);
}

struct Flags : CacheFlags {
  std::string output = "report.html";
};

absl::Status WriteReport(const Flags& flags) {
  HONE_ASSIGN_OR_RETURN(const std::vector<Run> runs, LoadRuns(flags, kMostRuns));
  HONE_RETURN_IF_ERROR(WriteOutput(flags.output, Page(runs), flags));
  if (!flags.output.empty()) std::cout << "Wrote " << flags.output << "\n";
  return absl::OkStatus();
}

}  // namespace

Subcommand ReportCommand() {
  const auto flags = std::make_shared<Flags>();
  return {"report",
          "Write an HTML page that shows what the tuner found",
          "bench report gemm --output gemm.html",
          {
              {"RUN", "Recordings, or RE2 patterns that a journal's line must all match",
               &flags->patterns},
              flags->FolderFlag(),
              {"--output", "The file to write; by default report.html", &flags->output},
          },
          [=] { return WriteReport(*flags); }};
}

}  // namespace hone
