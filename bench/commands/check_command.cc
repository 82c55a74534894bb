// `bench check`: times stored winners again.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <system_error>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "hone/backends/select.h"
#include "hone/bench/commands/cache_selection.h"
#include "hone/bench/commands/commands.h"
#include "hone/bench/commands/output_file.h"
#include "hone/bench/commands/problem_flags.h"
#include "hone/bench/commands/retrial.h"
#include "hone/bench/output/json_output.h"
#include "hone/bench/output/result_formats.h"
#include "hone/bench/output/text_output.h"
#include "hone/keys/key_text.h"
#include "hone/problem/problem_keys.h"
#include "hone/tuner/decisions/stored_decisions.h"
#include "hone/tuner/decisions/variant_of.h"
#include "hone/tuner/workers/first_worker.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

struct CheckFlags {
  ProblemFlags problem;
  CacheFlags cache;
  std::string device;
  std::string margin = "10%";
  std::string benchmark_out;
  bool json = false;
};

struct Baseline {
  Problem problem;  // At the decision's shape.
  Decision decision;
  bool is_current = false;  // Whether it was stored for this very source and driver.
};

struct Comparison {
  Bindings shape;
  double stored_ms = 0;
  Retrial now;
  bool passed = false;
};

void WriteComparison(JsonWriter& json, const Comparison& comparison) {
  json.Object({{"shape", comparison.shape},
               {"stored_ms", comparison.stored_ms},
               {"now", comparison.now.trial},
               {"reference", comparison.now.reference},
               {"passed", comparison.passed}});
}

// A bare 0.1 could mean a tenth or a thousandth.
absl::StatusOr<double> ParseMargin(std::string_view word) {
  double percent = 0;
  if (std::string_view digits = word; absl::ConsumeSuffix(&digits, "%") &&
                                      absl::SimpleAtod(digits, &percent) &&
                                      std::isfinite(percent) && percent >= 0) {
    return percent / 100;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("--margin ", word, ": write a percentage with its sign, such as 5%"));
}

// The problem at the key's shape. None for a bucket, or a shape that the problem no longer has.
std::optional<Problem> ProblemAt(const ShapeKey& key, const Problem& given,
                                 const ProblemFlags& flags) {
  const std::vector<KeyField> fields = key.Fields();
  if (std::ranges::any_of(fields, &KeyField::bucketed)) return {};
  if (ExactKey(given.shape) == key) return given;
  if (!flags.shape.empty()) return {};
  ProblemFlags at_key = {.name = flags.name};
  for (const KeyField& field : fields) at_key.shape.push_back(field.name + "=" + field.value);
  const absl::StatusOr<Problem> problem = at_key.Load();
  return problem.ok() && ExactKey(problem->shape) == key ? std::optional(*problem) : std::nullopt;
}

// Whether the entry says how fast this problem once was on this device.
bool IsEarlierResult(const CacheEntry& entry, const Problem& problem, const AdapterKey& adapter) {
  AdapterKey theirs = entry.adapter.value_or(adapter);
  theirs.vendor = adapter.vendor;
  theirs.driver = adapter.driver;
  if (entry.decision.problem != problem.name || !theirs.Covers(adapter)) return false;
  if (!entry.variant) return true;
  const Criteria& criteria = entry.variant->criteria;
  // The same program under other tolerances has winners that this problem never had.
  return criteria.objective.empty() && criteria.inputs.empty() &&
         (entry.program != ProgramKey(problem, adapter.api) ||
          criteria.reference == ReferenceFingerprint(problem, adapter.api));
}

// The decision that the problem's users get at its shape, among the entries.
std::optional<Decision> CurrentDecision(const Problem& problem, const DeviceInfo& device,
                                        const TunerCache& of_device) {
  const CacheFolder no_journals("");
  StoredDecisions stored(problem, device, CriteriaOf(problem, device.adapter.api, {}), no_journals);
  stored.Add(of_device);
  return stored.Find(ExactKey(problem.shape));
}

// An edited kernel or a new driver has no decision of its own, and those are what a check is for.
// They are held to the best that was stored under the problem's name.
absl::StatusOr<std::vector<Baseline>> FindBaselines(const CheckFlags& flags, const Problem& problem,
                                                    const DeviceInfo& device) {
  const AdapterKey& adapter = device.adapter;
  HONE_ASSIGN_OR_RETURN(const std::vector<CacheEntry> entries, flags.cache.SelectedEntries());
  std::map<ShapeKey, Baseline> by_shape;
  std::map<ShapeKey, TunerCache> of_device;
  for (const CacheEntry& entry : entries) {
    if (!entry.shape || entry.decision.problem != problem.name) continue;
    const std::optional<Problem> shaped = ProblemAt(*entry.shape, problem, flags.problem);
    if (!shaped) continue;
    if (entry.adapter.value_or(adapter).Covers(adapter)) entry.AddTo(of_device[*entry.shape]);
    if (!IsEarlierResult(entry, *shaped, adapter)) continue;
    const Baseline found = {*shaped, entry.decision};
    Baseline& kept = by_shape.try_emplace(*entry.shape, found).first->second;
    if (found.decision.winner.time_ms < kept.decision.winner.time_ms) kept = found;
  }
  for (auto& [shape, baseline] : by_shape) {
    if (const auto current = CurrentDecision(baseline.problem, device, of_device[shape])) {
      baseline.decision = *current;
      baseline.is_current = true;
    }
  }
  std::vector<Baseline> baselines;
  for (auto& [shape, baseline] : by_shape) baselines.push_back(std::move(baseline));
  if (!baselines.empty()) return baselines;
  return absl::NotFoundError(absl::StrCat("no winner of ", problem.name, " is stored for ",
                                          adapter.name, "; run `bench tune` first"));
}

std::string Line(const Baseline& baseline, const Retrial& retrial, bool passed) {
  const Trial& trial = retrial.trial;
  const double before = baseline.decision.winner.time_ms;
  return absl::StrFormat(
      "%-6s %s: %s%s, now %s\n       Outputs were compared with %s.\n", passed ? "ok" : "FAILED",
      ToString(baseline.problem.shape.empty() ? trial.config : baseline.problem.shape),
      FormatTime(before), baseline.is_current ? "" : " with an earlier source or driver",
      trial.ok() ? absl::StrFormat("%s (%+.1f%%)", FormatTime(trial.time_ms),
                                   100 * (trial.time_ms / before - 1))
                 : absl::StrCat(StatusName(trial.status), ": ", trial.reason),
      retrial.reference);
}

absl::Status Check(const CheckFlags& flags) {
  HONE_ASSIGN_OR_RETURN(const double margin, ParseMargin(flags.margin));
  HONE_ASSIGN_OR_RETURN(const T1Problem loaded, flags.problem.LoadWithSettings());
  if (!flags.benchmark_out.empty()) {
    std::vector<std::filesystem::path> inputs = flags.problem.Files();
    inputs.emplace_back(flags.cache.file);
    HONE_RETURN_IF_ERROR(CheckOutputFile("--benchmark-out", flags.benchmark_out, std::move(inputs),
                                         flags.cache.cache_dir));
  }
  const Problem& problem = loaded.problem;
  HONE_ASSIGN_OR_RETURN(const std::string selector,
                        flags.device.empty() ? loaded.settings.device : flags.device);
  HONE_ASSIGN_OR_RETURN(FirstWorker finder, FirstWorker::Start({selector, problem.Apis()}));
  finder.process.reset();
  const DeviceInfo& device = finder.device;
  HONE_ASSIGN_OR_RETURN(const auto baselines, FindBaselines(flags, problem, device));
  if (!flags.json)
    std::cout << Printable(absl::StrCat(problem.name, " on ", Describe(device), "\n"));

  std::vector<BenchmarkResult> results;
  std::vector<Comparison> comparisons;
  int failures = 0;
  for (const Baseline& baseline : baselines) {
    const double limit = baseline.decision.winner.time_ms * (1 + margin);
    HONE_ASSIGN_OR_RETURN(Retrial retrial, Retry(baseline.problem, baseline.decision, device));
    const Trial& trial = retrial.trial;
    // Interference only ever adds time, so a regression must show twice.
    if (trial.ok() && trial.time_ms > limit) {
      HONE_ASSIGN_OR_RETURN(const Retrial second,
                            Retry(baseline.problem, baseline.decision, device));
      if (second.trial.time_ms < trial.time_ms) retrial = second;
    }
    const bool passed = trial.ok() && trial.time_ms <= limit;
    failures += passed ? 0 : 1;
    results.push_back({problem.name, baseline.problem.shape, "winner", trial});
    comparisons.push_back(
        {baseline.problem.shape, baseline.decision.winner.time_ms, retrial, passed});
    if (!flags.json) std::cout << Printable(Line(baseline, retrial, passed)) << std::flush;
  }
  if (flags.json) {
    std::cout << JsonText(
        {{"device", device}, {"checks", JsonArray(comparisons, WriteComparison)}});
  }
  if (!flags.benchmark_out.empty()) {
    HONE_RETURN_IF_ERROR(ReplaceFile(flags.benchmark_out, GoogleBenchmarkText(device, results)));
  }
  if (failures == 0) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      failures, " of ", baselines.size(), " winners failed, or slowed by over ", flags.margin));
}

}  // namespace

Subcommand CheckCommand() {
  const auto flags = std::make_shared<CheckFlags>();
  return {
      "check",
      "Time a problem's stored winners again, and fail if one has regressed",
      "bench check saxpy.toml --margin 5%",
      {
          flags->problem.NameFlag(),
          {"--margin", "How much slower a winner may have become; by default 10%", &flags->margin},
          {"--shape", "Checks one shape, in place of all that are stored", &flags->problem.shape},
          DeviceFlag(flags->device),
          flags->cache.FolderFlag(),
          flags->cache.FileFlag(),
          BenchmarkOutFlag(flags->benchmark_out),
          JsonFlag(flags->json),
      },
      [=] { return Check(*flags); }};
}

}  // namespace hone
