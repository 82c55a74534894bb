#include "hone/tuner/timing/stopwatch.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "hone/util/status_macros.h"

namespace hone {
namespace {

// A clock can sit on a low step for a while, where it looks settled.
constexpr absl::Duration kShortestWarmUp = absl::Milliseconds(200);
constexpr absl::Duration kLongestWarmUp = absl::Seconds(1);
constexpr absl::Duration kWarmUpWindow = absl::Milliseconds(10);
constexpr double kWarmUpBurstMs = 1;
constexpr double kSettled = 0.98;
constexpr double kSlowed = 1.08;

constexpr int kFewestRounds = 5;
constexpr int kRoundsBeforeDropping = 10;
constexpr int kMostRounds = 600;
// The margins that are good enough for telling rivals apart, and for reporting a clear winner.
constexpr double kMarginAmongRivals = 0.004;
constexpr double kMarginAlone = 0.015;
// With wider margins than this, two times that are 5% apart cannot be ranked.
constexpr double kMarginToRank = 0.035;
constexpr int kBudgetsWhenNoisy = 4;
// A time that is far behind is still reported, as the default's is in the gain.
constexpr double kMarginFarBehind = 0.1;

void Append(std::vector<Command>& commands, const std::vector<Command>& more) {
  commands.insert(commands.end(), more.begin(), more.end());
}

std::vector<Command> Repeat(const Routine& routine, Batch batch) {
  std::vector<Command> commands;
  if (batch.together) commands.emplace_back(StartTimer{});
  for (int launch = 0; launch < batch.launches; ++launch) {
    Append(commands, routine.preparation);
    if (!batch.together) commands.emplace_back(StartTimer{});
    Append(commands, routine.launches);
    if (!batch.together) commands.emplace_back(StopTimer{});
  }
  if (batch.together) commands.emplace_back(StopTimer{});
  return commands;
}

}  // namespace

absl::StatusOr<double> Stopwatch::Sample(const Routine& routine, Batch batch) const {
  std::vector<Command> commands = Repeat(routine, batch);
  // One timer around a batch counts its preparations too, so they are timed alone and taken off.
  const bool subtract = batch.together && !routine.preparation.empty();
  if (subtract) {
    commands.emplace_back(StartTimer{});
    for (int launch = 0; launch < batch.launches; ++launch) Append(commands, routine.preparation);
    commands.emplace_back(StopTimer{});
  }
  HONE_ASSIGN_OR_RETURN(const std::vector<double> times, run_(commands));
  if (!batch.together) return std::max(Summarize(times, tick_ms_).mean, tick_ms_ / batch.launches);
  return std::max(subtract ? times[0] - times[1] : times[0], tick_ms_) / batch.launches;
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

absl::StatusOr<double> Stopwatch::TimeProbe(const Routine& clock_probe) const {
  if (clock_probe.launches.empty()) return 0.0;
  HONE_ASSIGN_OR_RETURN(const std::vector<double> times,
                        run_(Repeat(clock_probe, {.launches = 3})));
  return std::ranges::min(times);
}

bool Stopwatch::HasSlowed(double probe_ms, double settled_probe_ms) const {
  return probe_ms > kSlowed * settled_probe_ms + tick_ms_;
}

absl::StatusOr<double> Stopwatch::WarmUp(const Routine& load, const Routine& clock_probe,
                                         std::optional<double> settled_probe_ms) const {
  const absl::Time start = now_();
  double previous = std::numeric_limits<double>::infinity();
  while (true) {
    double fastest = std::numeric_limits<double>::infinity();
    for (const absl::Time end = now_() + kWarmUpWindow; now_() < end;) {
      // Several at once, or the device would wait for the host most of the time.
      const double launches = std::clamp(kWarmUpBurstMs / std::min(previous, fastest), 1.0, 16.0);
      HONE_ASSIGN_OR_RETURN(const double sample, Sample(load, {static_cast<int>(launches)}));
      fastest = std::min(fastest, sample);
    }
    HONE_ASSIGN_OR_RETURN(const double probe_ms, TimeProbe(clock_probe));
    const absl::Duration spent = now_() - start;
    const bool up =
        settled_probe_ms ? !HasSlowed(probe_ms, *settled_probe_ms) : spent >= kShortestWarmUp;
    // Past the limit, the device is throttled or shared, and this speed is the new normal.
    if (spent >= kLongestWarmUp) return probe_ms;
    if (up && (settled_probe_ms || fastest >= kSettled * previous))
      return settled_probe_ms.value_or(probe_ms);
    previous = fastest;
  }
}

absl::StatusOr<bool> Stopwatch::ConfirmLoss(const Routine& routine, SamplingRule& rule) const {
  while (rule.IsLosing()) {
    HONE_ASSIGN_OR_RETURN(const double sample, Sample(routine, {}));
    if (rule.Add(sample) != SamplingRule::Verdict::kKeepSampling) return rule.IsLosing();
  }
  return false;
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
  const absl::Time start = now_();
  std::vector<Batch> batches(routines.size());
  std::vector<std::vector<double>> samples(routines.size());
  std::vector<Estimate> estimates(routines.size());
  std::vector<size_t> contenders(routines.size());
  std::iota(contenders.begin(), contenders.end(), 0);
  const auto all_within = [&](double margin) {
    return std::ranges::all_of(contenders, [&](size_t index) {
      return estimates[index].margin <= margin * estimates[index].mean;
    });
  };

  for (int round = 1; round <= kMostRounds; ++round) {
    for (const size_t index : contenders) {
      HONE_ASSIGN_OR_RETURN(const double sample, round == 1
                                                     ? Calibrate(routines[index], batches[index])
                                                     : Sample(routines[index], batches[index]));
      samples[index].push_back(sample);
      estimates[index] = Summarize(samples[index], tick_ms_);
    }
    // Nobody always runs first, or always after the same rival.
    std::ranges::rotate(contenders, contenders.begin() + 1);
    if (round % 2 == 0) std::ranges::reverse(contenders);
    const absl::Duration allowed = all_within(kMarginToRank) ? budget : kBudgetsWhenNoisy * budget;
    if (round >= kFewestRounds && now_() - start >= allowed) break;

    const Estimate leader = std::ranges::min(estimates, {}, &Estimate::mean);
    std::erase_if(contenders, [&](size_t index) {
      const Estimate& estimate = estimates[index];
      if (estimate.samples < 3 || estimate.margin > kMarginFarBehind * estimate.mean) return false;
      if (std::ranges::min(samples[index]) > 2 * leader.mean) return true;
      return round >= kRoundsBeforeDropping &&
             estimate.mean - leader.mean > 1.6 * std::hypot(estimate.margin, leader.margin);
    });
    const double enough = contenders.size() > 1 ? kMarginAmongRivals : kMarginAlone;
    if (contenders.empty() || (round >= kRoundsBeforeDropping && all_within(enough))) break;
  }
  return estimates;
}

}  // namespace hone
