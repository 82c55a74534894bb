#include <algorithm>
#include <cstdint>
#include <iostream>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "hone/bench/commands/commands.h"
#include "hone/bench/output/json_output.h"
#include "hone/bench/output/text_output.h"
#include "hone/cache/recording.h"
#include "hone/strategies/tuning_strategy.h"
#include "hone/tuner/evaluators/replay_evaluator.h"
#include "hone/tuner/search/priors.h"
#include "hone/tuner/tune.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr int64_t kMaxRuns = 10'000;
constexpr int64_t kMaxPending = 10'000;
constexpr double kCloseEnough = 1.05;

struct ReplayFlags {
  std::string recording;
  std::string strategy = "bayesian";
  std::vector<std::string> priors;
  std::vector<std::string> hints;
  std::optional<int64_t> max_trials;
  std::optional<int64_t> seed;
  std::optional<int64_t> runs;
  std::optional<int64_t> pending;
  bool json = false;
};

absl::StatusOr<StrategyContext> ContextOf(const ReplayFlags& flags,
                                          const std::vector<Trial>& trials) {
  std::vector<std::string> names;
  for (const auto& [name, value] : trials.front().config) names.push_back(name);
  std::vector<Expression> hints;
  for (const std::string& hint : flags.hints) {
    HONE_RETURN_IF_ERROR(hints.emplace_back(hint, "--hint").Check(names));
  }
  const absl::StatusOr<Space> space = SpaceOfTrials(trials, std::move(hints));
  if (!space.ok()) return At(flags.recording, space.status());

  StrategyContext context{.space = *space, .seed = static_cast<uint64_t>(flags.seed.value_or(0))};
  for (const std::string& path : flags.priors) {
    HONE_ASSIGN_OR_RETURN(const std::vector<Trial> earlier, ReadRecording(path));
    if (context.priors.emplace_back(PriorOfTrials(earlier, *space)).empty()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--prior ", path, ": has no configuration in common with ", flags.recording));
    }
  }
  return context;
}

// When each trial would have ended, run one after another. Unlike the wall clock, this repeats.
void UseRecordedClock(TuneResult& result) {
  double elapsed_ms = 0;
  for (Trial& trial : result.trials) {
    elapsed_ms += trial.compile_ms + trial.measure_ms;
    trial.elapsed_s = elapsed_ms / 1000;
    if (result.best && result.best->config == trial.config) result.best = trial;
  }
}

absl::StatusOr<std::vector<TuneResult>> Replay(const ReplayFlags& flags,
                                               const std::vector<Trial>& trials) {
  HONE_ASSIGN_OR_RETURN(const TuningStrategy choice, StrategyNamed(flags.strategy));
  HONE_ASSIGN_OR_RETURN(StrategyContext context, ContextOf(flags, trials));
  ReplayEvaluator evaluator(context.space, trials, static_cast<int>(flags.pending.value_or(1)));
  const Budget budget = {
      .max_trials = flags.max_trials,
      .until_converged = !flags.max_trials && !std::holds_alternative<Exhaustive>(choice)};
  std::vector<TuneResult> results;
  for (int64_t run = 0; run < flags.runs.value_or(1); ++run, ++context.seed) {
    HONE_ASSIGN_OR_RETURN(const std::unique_ptr<Strategy> strategy,
                          CreateStrategy(choice, context));
    HONE_ASSIGN_OR_RETURN(results.emplace_back(),
                          Tune(context.space, *strategy, evaluator, {.budget = budget}));
    UseRecordedClock(results.back());
  }
  return results;
}

// Infinite if none of the first `count` worked.
double BestTime(const std::vector<Trial>& trials, size_t count) {
  double best = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < std::min(count, trials.size()); ++i) {
    if (trials[i].ok()) best = std::min(best, trials[i].time_ms);
  }
  return best;
}

std::string Json(const std::optional<Trial>& optimum, const std::vector<TuneResult>& results) {
  const auto write_run = [](JsonWriter& json, const TuneResult& result) {
    json.Object({{"best", result.best},
                 {"stop_reason", StopReasonName(result.stop_reason)},
                 {"trials", result.trials}});
  };
  return JsonText({{"optimum", optimum}, {"runs", JsonArray(results, write_run)}});
}

// How close the runs came to the optimum, as their trials doubled.
std::string Table(const Trial& optimum, const std::vector<TuneResult>& results) {
  size_t longest = 0;
  size_t total = 0;
  for (const TuneResult& result : results) {
    longest = std::max(longest, result.trials.size());
    total += result.trials.size();
  }
  const auto runs = static_cast<double>(results.size());
  std::string text = absl::StrFormat(
      "Optimum  %s  %s\nRuns     %d, of %.0f trials on average\n\n  Trials  Optimum / best  Runs "
      "within 5%%\n",
      FormatTime(optimum.time_ms), ToString(optimum.config), results.size(),
      static_cast<double>(total) / runs);
  for (size_t count = 25; true; count *= 2) {
    double quality = 0;
    int close = 0;
    for (const TuneResult& result : results) {
      const double best = BestTime(result.trials, count);
      quality += optimum.time_ms / best / runs;
      close += best <= kCloseEnough * optimum.time_ms ? 1 : 0;
    }
    absl::StrAppendFormat(&text, "%8d  %14.3f  %14d\n", std::min(count, longest), quality, close);
    if (count >= longest) return text;
  }
}

absl::Status RunReplay(const ReplayFlags& flags) {
  if (flags.runs > kMaxRuns) {
    return absl::InvalidArgumentError(absl::StrCat("--runs: the limit is ", kMaxRuns));
  }
  if (flags.pending > kMaxPending) {
    return absl::InvalidArgumentError(absl::StrCat("--pending: the limit is ", kMaxPending));
  }
  HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials, ReadRecording(flags.recording));
  HONE_ASSIGN_OR_RETURN(const std::vector<TuneResult> results, Replay(flags, trials));
  std::optional<Trial> optimum;
  for (const Trial& trial : trials) {
    if (trial.ok() && (!optimum || trial.time_ms < optimum->time_ms)) optimum = trial;
  }
  if (flags.json) {
    std::cout << Json(optimum, results);
  } else if (optimum.has_value()) {
    std::cout << Table(*optimum, results);
  }
  const bool worked = std::ranges::any_of(
      results, [](const TuneResult& result) { return result.best.has_value(); });
  return worked ? absl::OkStatus() : absl::FailedPreconditionError("no configuration worked");
}

}  // namespace

Subcommand ReplayCommand() {
  const auto flags = std::make_shared<ReplayFlags>();
  return {
      "replay",
      "Run a strategy against recorded timings; needs no device",
      "bench replay gemm.csv.gz --strategy genetic --max-trials 200 --runs 20",
      {
          {"RECORDING", "A journal, or a CSV file that may be gzipped", &flags->recording},
          {"--strategy", "bayesian (the default), exhaustive, random, genetic or annealing",
           &flags->strategy},
          {"--max-trials", "Stop after this many trials; by default, at convergence",
           Count{&flags->max_trials}},
          {"--seed", "Seeds the first run; each further run takes the next number",
           Count{&flags->seed, 0}},
          {"--runs", "How many times to search", Count{&flags->runs}},
          {"--pending", "How many proposals are in flight at once", Count{&flags->pending}},
          {"--prior", "A recording from another device or shape, to learn from", &flags->priors},
          {"--hint", "A quantity that bears on the time, such as GROUP_X*GROUP_Y", &flags->hints},
          JsonFlag(flags->json),
      },
      [=] { return RunReplay(*flags); }};
}

}  // namespace hone
