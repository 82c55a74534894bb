#include "hone/bench/cluster/simulate_command.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <memory>
#include <system_error>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "hone/bench/cluster/sleeping_evaluator.h"
#include "hone/bench/output/json_output.h"
#include "hone/cache/journal.h"
#include "hone/cache/recording.h"
#include "hone/strategies/tuning_strategy.h"
#include "hone/tuner/cluster/cluster_evaluator.h"
#include "hone/tuner/cluster/job_server.h"
#include "hone/tuner/tune.h"
#include "hone/tuner/workers/archive.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr uint64_t kRound = 1;
constexpr std::string_view kRecordingMark = "recording:";
constexpr int64_t kMostRuns = 10'000;

struct SimulateFlags {
  std::string recording;
  std::string strategy = "bayesian";
  std::optional<int64_t> max_trials;
  std::optional<int64_t> within;
  std::optional<int64_t> speed;
  std::optional<int64_t> runs;
  bool json = false;
};

// A link whose first message has been looked at, and put back.
class LinkWithUnreadMessage : public Link {
 public:
  LinkWithUnreadMessage(Link& link, std::string unread) : link_(link), unread_(std::move(unread)) {}

  std::string name() const override { return link_.name(); }
  void Send(std::string message) override { link_.Send(std::move(message)); }
  std::optional<std::string> Receive() override {
    return unread_ ? std::exchange(unread_, std::nullopt) : link_.Receive();
  }

 private:
  Link& link_;
  std::optional<std::string> unread_;
};

// Sums over all runs.
struct Totals {
  absl::Duration wall;
  absl::Duration slept;
  int64_t trials = 0;
  int64_t reached = 0;
  std::vector<absl::Duration> times;  // Until each run's target, or its end.
};

// Rank 0 pays for a journal as in a real sweep, but nothing is left of it.
absl::StatusOr<std::unique_ptr<Journal>> ScratchJournal() {
  std::error_code ignored;
  std::string path = std::filesystem::temp_directory_path(ignored) / "hone-simulate-XXXXXX";
  if (close(mkstemp(path.data())) != 0) return absl::UnavailableError("cannot create " + path);
  auto journal = Journal::Open(path, {.problem = "simulation"});
  std::filesystem::remove(path, ignored);
  return journal;
}

void AddRun(const TuneResult& result, const Budget& budget, const RecordedTrials& recording,
            Totals& totals) {
  for (const Trial& trial : result.trials) {
    totals.slept += recording.at(ToString(trial.config)).wait;
  }
  totals.trials += std::ssize(result.trials);
  const auto good = std::ranges::find_if(result.trials, [&](const Trial& trial) {
    return trial.ok() && budget.target_ms && trial.time_ms <= *budget.target_ms;
  });
  const bool reached = good != result.trials.end();
  totals.reached += reached ? 1 : 0;
  totals.wall += absl::Seconds(result.trials.back().elapsed_s);
  totals.times.push_back(absl::Seconds((reached ? *good : result.trials.back()).elapsed_s));
}

absl::StatusOr<Totals> Simulate(const SimulateFlags& flags, const std::vector<Link*>& links) {
  HONE_ASSIGN_OR_RETURN(const TuningStrategy choice, StrategyNamed(flags.strategy));
  HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials, ReadRecording(flags.recording));
  const absl::StatusOr<Space> space = SpaceOfTrials(trials);
  HONE_RETURN_IF_ERROR(At(flags.recording, space.status()));
  RecordedTrials recording;
  double optimum_ms = kNoTimeToBeat;
  for (const Trial& trial : trials) {
    recording[ToString(space->Bind(*space->Find(trial.config)))] = {
        trial.status, trial.time_ms,
        absl::Milliseconds(trial.compile_ms + trial.measure_ms) / flags.speed.value_or(1)};
    if (trial.ok()) optimum_ms = std::min(optimum_ms, trial.time_ms);
  }
  Budget budget = {.max_trials = flags.max_trials};
  if (flags.within) budget.target_ms = optimum_ms * (1 + static_cast<double>(*flags.within) / 100);

  const std::string order = std::string(kRecordingMark) + Serialize(recording);
  for (Link* link : links) link->Send(order);
  ClusterEvaluator evaluator(links, kRound);
  // Handing the recording out is no part of a sweep.
  const absl::Time deadline = absl::Now() + absl::Minutes(1);
  while (evaluator.capacity() < std::ssize(links) && absl::Now() < deadline) {
    HONE_RETURN_IF_ERROR(evaluator.Next(deadline).status());
  }
  Totals totals;
  for (uint64_t seed = 0; std::cmp_less(seed, flags.runs.value_or(1)); ++seed) {
    HONE_ASSIGN_OR_RETURN(const auto strategy, CreateStrategy(choice, {*space, seed}));
    HONE_ASSIGN_OR_RETURN(const std::unique_ptr<Journal> journal, ScratchJournal());
    HONE_ASSIGN_OR_RETURN(
        const TuneResult result,
        Tune(*space, *strategy, evaluator, {.budget = budget, .journal = journal.get()}));
    AddRun(result, budget, recording, totals);
  }
  return totals;
}

absl::Status RunSimulate(const SimulateFlags& flags, const std::vector<Link*>& links) {
  if (links.empty()) {
    return absl::InvalidArgumentError("simulate needs two ranks or more; start it with mpirun -n");
  }
  if (flags.runs > kMostRuns) {
    return absl::InvalidArgumentError(absl::StrFormat("--runs: the limit is %d", kMostRuns));
  }
  HONE_ASSIGN_OR_RETURN(Totals totals, Simulate(flags, links));
  std::ranges::sort(totals.times);
  const int64_t runs = std::ssize(totals.times);
  const double median_s = absl::ToDoubleSeconds(
      (totals.times[(runs - 1) / 2] + totals.times[runs / 2]) / 2 * flags.speed.value_or(1));
  const double efficiency = absl::FDivDuration(totals.slept, totals.wall * std::ssize(links));
  const double rate = static_cast<double>(totals.trials) / absl::ToDoubleSeconds(totals.wall);
  if (flags.json) {
    std::cout << JsonText({{"devices", std::ssize(links)},
                           {"trials", totals.trials},
                           {"efficiency", efficiency},
                           {"results_per_s", rate},
                           {"median_s", median_s},
                           {"runs_on_target", totals.reached}});
    return absl::OkStatus();
  }
  std::cout << absl::StrFormat(
      "Simulated   %d devices, %d trials in %d run(s)\nEfficiency  %.1f%%\nRank 0      %.0f "
      "results "
      "a second\nMedian run  %.1f s at the recording's speed\n",
      links.size(), totals.trials, runs, 100 * efficiency, rate, median_s);
  if (flags.within) std::cout << "On target   " << totals.reached << " run(s)\n";
  return absl::OkStatus();
}

}  // namespace

void ServeDeviceOrSimulation(Link& link, const ServerOptions& options) {
  // Only rank 0 need be given the command line, so the first message decides.
  std::string first = AwaitMessage(link);
  RecordedTrials recording;
  if (first.starts_with(kRecordingMark) &&
      Deserialize(std::string_view(first).substr(kRecordingMark.size()), recording)) {
    SleepingEvaluator evaluator(std::move(recording));
    ServeJobs(link, evaluator, kRound);
    return;
  }
  LinkWithUnreadMessage whole(link, std::move(first));
  ServeDevice(whole, options);
}

Subcommand SimulateCommand(const std::vector<Link*>& links) {
  const auto flags = std::make_shared<SimulateFlags>();
  return {
      "simulate",
      "Time a search on ranks that sleep for a recording's times; needs no device",
      "mpirun -n 17 mpi simulate gemm.csv.gz --strategy exhaustive --speed 20",
      {
          {"RECORDING", "As for `bench replay`, with compile and benchmark times",
           &flags->recording},
          {"--strategy", "As for `tune`", &flags->strategy},
          {"--max-trials", "Stop after this many trials", Count{&flags->max_trials}},
          {"--within", "Stop within this many percent of the optimum", Count{&flags->within, 0}},
          {"--speed", "Sleep this many times less than was recorded", Count{&flags->speed}},
          {"--runs", "How many times to search, each with its own seed", Count{&flags->runs}},
          JsonFlag(flags->json),
      },
      [=] { return RunSimulate(*flags, links); }};
}

}  // namespace hone
