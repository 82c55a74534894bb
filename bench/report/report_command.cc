// `bench report`: puts the trials into the page of bench/report/page/, whose scripts draw them.

#include "hone/bench/report/report_command.h"

#include <algorithm>
#include <array>
#include <iostream>
#include <map>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/bench/commands/runs.h"
#include "hone/bench/output/json_output.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMostRuns = 64;
constexpr size_t kLongestReason = 4000;
constexpr size_t kMostReasonBytes = size_t{8} << 20;

constexpr auto kFiles = std::to_array<std::array<std::string_view, 2>>({
#include "bench/report/report_files.inc"
});

// A JSON array of numbers, which is far shorter and quicker to load than an object per trial.
class NumberColumn {
 public:
  void Add(double number) {
    // StrAppend keeps six digits.
    absl::StrAppend(&text_, text_.empty() ? "" : ",", std::min(number, 1e300));
  }
  void AddIndex(size_t index) { absl::StrAppend(&text_, text_.empty() ? "" : ",", index); }
  std::string Json() const { return absl::StrCat("[", text_, "]"); }

 private:
  std::string text_;
};

// Each text once, and for each trial the position of its own.
class TextColumn {
 public:
  void Add(const std::string& text) {
    const auto [entry, is_new] = positions_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(text);
    if (is_new) bytes_ += text.size();
    codes_.AddIndex(entry->second);
  }
  size_t bytes() const { return bytes_; }
  std::string Json(const std::string& name) const {
    return JsonObject(
        {{"name", JsonOf(name)}, {"texts", JsonArrayOf(texts_)}, {"codes", codes_.Json()}});
  }

 private:
  absl::flat_hash_map<std::string, size_t> positions_;
  std::vector<std::string> texts_;
  NumberColumn codes_;
  size_t bytes_ = 0;
};

// A journal also holds the finals of pinned searches, and of winners that have failed since.
const FinalRanking* StandingVerdict(const Run& run) {
  std::map<std::string, const FinalRanking*> latest;
  for (const FinalRanking& verdict : run.details.finals) latest[verdict.space] = &verdict;
  const FinalRanking* best = nullptr;
  for (const auto& [space, verdict] : latest) {
    if (verdict->ranking.empty()) continue;
    const Trial& winner = verdict->ranking.front();
    const auto trial = std::ranges::find(run.trials, winner.config, &Trial::config);
    if (trial == run.trials.end() || !trial->ok()) continue;
    if (best == nullptr || winner.time_ms < best->ranking.front().time_ms) best = verdict;
  }
  return best;
}

std::string VerdictJson(const Run& run) {
  const FinalRanking* verdict = StandingVerdict(run);
  if (verdict == nullptr) return "null";
  const auto row = [&](const Bindings& config) {
    const auto found = std::ranges::find(run.trials, config, &Trial::config);
    return found == run.trials.end() ? -1 : found - run.trials.begin();
  };
  std::vector<Bindings> ranking;
  for (const Trial& trial : verdict->ranking) {
    const auto place = row(trial.config);
    if (place < 0) continue;
    ranking.push_back({{"row", place}, {"time", trial.time_ms}, {"margin", trial.margin_ms}});
  }
  return JsonObject({{"ranking", JsonArrayOf(ranking)},
                     {"ties", JsonOf(verdict->ties)},
                     {"defaultRow", JsonOf(row(verdict->default_config))},
                     {"elapsed", JsonOf(verdict->elapsed_s)},
                     {"stopReason", JsonOf(verdict->stop_reason)}});
}

std::string ParametersJson(const Run& run) {
  const std::vector<std::string> names = run.ParameterNames();
  std::vector<TextColumn> columns(names.size());
  for (const Trial& trial : run.trials) {
    ForEachValue(trial.config, names, [&](size_t column, const Value* value) {
      columns[column].Add(value == nullptr ? "unset" : value->ToString());
    });
  }
  std::vector<std::string> parameters;
  for (size_t i = 0; i < names.size(); ++i) parameters.push_back(columns[i].Json(names[i]));
  return JsonArray(parameters);
}

std::string RunJson(const Run& run) {
  TextColumn status;
  TextColumn reason;
  for (const Trial& trial : run.trials) {
    status.Add(std::string(StatusName(trial.status)));
    reason.Add(trial.reason.empty() || reason.bytes() < kMostReasonBytes
                   ? trial.reason.substr(0, kLongestReason)
                   : "(left out to keep the report small; `bench export` has every message)");
  }
  const auto numbers = [&](double Trial::* member) {
    NumberColumn column;
    for (const Trial& trial : run.trials) column.Add(trial.*member);
    return column.Json();
  };
  return JsonObject({{"problem", JsonOf(run.details.problem)},
                     {"device", JsonOf(run.details.device)},
                     {"shape", JsonOf(ToString(run.details.shape))},
                     {"verdict", VerdictJson(run)},
                     {"parameters", ParametersJson(run)},
                     {"status", status.Json("status")},
                     {"reason", reason.Json("reason")},
                     {"time", numbers(&Trial::time_ms)},
                     {"margin", numbers(&Trial::margin_ms)},
                     {"compile", numbers(&Trial::compile_ms)},
                     {"measure", numbers(&Trial::measure_ms)},
                     {"elapsed", numbers(&Trial::elapsed_s)}});
}

std::string Page(const std::vector<Run>& runs) {
  std::vector<std::string> data;
  for (const Run& run : runs) data.push_back(RunJson(run));
  // With no "<" in it, no text can end the element that holds the data.
  std::map<std::string, std::string> parts = {
      {"{{runs}}", absl::StrReplaceAll(JsonArray(data), {{"<", "\\u003c"}})}};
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
