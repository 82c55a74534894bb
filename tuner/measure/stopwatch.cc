#include "hone/tuner/measure/stopwatch.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "hone/util/status_macros.h"

namespace hone {
namespace {

// A clock can sit on a low step for a while, where it looks settled.
constexpr absl::Duration kShortestWarmUp = absl::Milliseconds(200);
constexpr absl::Duration kLongestWarmUp = absl::Seconds(1);
constexpr absl::Duration kWarmUpWindow = absl::Milliseconds(25);
constexpr double kSettled = 0.98;

constexpr int kFewestRounds = 5;
constexpr int kRoundsBeforeDropping = 10;
constexpr int kMostRounds = 400;
constexpr double kPreciseMargin = 0.002;

void Append(std::vector<Command>& commands, const std::vector<Command>& more) {
  commands.insert(commands.end(), more.begin(), more.end());
}

}  // namespace

absl::StatusOr<double> Stopwatch::Sample(const Routine& routine, Batch batch) const {
  std::vector<Command> commands;
  if (batch.together) commands.emplace_back(StartTimer{});
  for (int launch = 0; launch < batch.launches; ++launch) {
    Append(commands, routine.preparation);
    if (!batch.together) commands.emplace_back(StartTimer{});
    Append(commands, routine.launches);
    if (!batch.together) commands.emplace_back(StopTimer{});
  }
  if (batch.together) commands.emplace_back(StopTimer{});
  // One timer around a batch counts its preparations too, so they are timed alone and taken off.
  const bool subtract = batch.together && !routine.preparation.empty();
  if (subtract) {
    commands.emplace_back(StartTimer{});
    for (int launch = 0; launch < batch.launches; ++launch) Append(commands, routine.preparation);
    commands.emplace_back(StopTimer{});
  }
  HONE_ASSIGN_OR_RETURN(const std::vector<double> times, run_(commands));
  const double total =
      subtract ? times[0] - times[1] : std::accumulate(times.begin(), times.end(), 0.0);
  return std::max(total, tick_ms_) / batch.launches;
}

absl::StatusOr<double> Stopwatch::Calibrate(const Routine& routine, Batch& batch) const {
  batch = {};
  while (true) {
    HONE_ASSIGN_OR_RETURN(const double sample, Sample(routine, batch));
    const Batch wanted = PlanBatch(sample, tick_ms_);
    if (wanted.launches < 2 * batch.launches) return sample;
    batch = wanted;
  }
}

absl::Status Stopwatch::WarmUp(const Routine& routine) const {
  const absl::Time start = now_();
  double previous = std::numeric_limits<double>::infinity();
  while (true) {
    double fastest = std::numeric_limits<double>::infinity();
    for (const absl::Time end = now_() + kWarmUpWindow; now_() < end;) {
      HONE_ASSIGN_OR_RETURN(const double sample, Sample(routine, {}));
      fastest = std::min(fastest, sample);
    }
    const absl::Duration spent = now_() - start;
    if (spent >= kLongestWarmUp || (spent >= kShortestWarmUp && fastest >= kSettled * previous)) {
      return absl::OkStatus();
    }
    previous = fastest;
  }
}

absl::StatusOr<Estimate> Stopwatch::Measure(const Routine& routine, SamplingRule& rule) const {
  Batch batch;
  HONE_ASSIGN_OR_RETURN(double sample, Calibrate(routine, batch));
  while (rule.Add(sample) == SamplingRule::Verdict::kKeepSampling) {
    HONE_ASSIGN_OR_RETURN(sample, Sample(routine, batch));
  }
  return rule.estimate();
}

absl::StatusOr<std::vector<Estimate>> Stopwatch::Compare(std::span<const Routine> routines,
                                                         absl::Duration budget) const {
  const absl::Time deadline = now_() + budget;
  std::vector<Batch> batches(routines.size());
  std::vector<std::vector<double>> samples(routines.size());
  std::vector<Estimate> estimates(routines.size());
  std::vector<size_t> racing(routines.size());
  std::iota(racing.begin(), racing.end(), 0);

  for (int round = 1; round <= kMostRounds; ++round) {
    for (const size_t index : racing) {
      HONE_ASSIGN_OR_RETURN(const double sample, round == 1
                                                     ? Calibrate(routines[index], batches[index])
                                                     : Sample(routines[index], batches[index]));
      samples[index].push_back(sample);
      estimates[index] = Summarize(samples[index], tick_ms_);
    }
    // Nobody always runs first, or always after the same rival.
    std::ranges::rotate(racing, racing.begin() + 1);
    if (round % 2 == 0) std::ranges::reverse(racing);
    if (round >= kFewestRounds && now_() >= deadline) break;

    const Estimate leader = std::ranges::min(estimates, {}, &Estimate::mean);
    std::erase_if(racing, [&](size_t index) {
      const Estimate& estimate = estimates[index];
      if (round >= 3 && estimate.mean > 2 * leader.mean) return true;
      return round >= kRoundsBeforeDropping &&
             estimate.mean - leader.mean > 2 * (estimate.margin + leader.margin);
    });
    const bool precise = std::ranges::all_of(racing, [&](size_t index) {
      return estimates[index].margin <= kPreciseMargin * estimates[index].mean;
    });
    if (racing.empty() || (round >= kRoundsBeforeDropping && precise)) break;
  }
  return estimates;
}

}  // namespace hone
