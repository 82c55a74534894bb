#include "hone/tuner/timing/trial_timer.h"

#include <cstddef>

#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kProbesInABurst = 16;  // About a millisecond.
constexpr absl::Duration kBurstTimeout = absl::Seconds(10);
// The most that a slow clock stretches a launch.
constexpr double kColdSlowdown = 8;

}  // namespace

absl::StatusOr<bool> TrialTimer::IsCold() const {
  if (!conditions_.probe_ms) return true;
  HONE_ASSIGN_OR_RETURN(const double probe_ms, stopwatch_.TimeProbe(clock_probe_.routine));
  return stopwatch_.HasSlowed(probe_ms, *conditions_.probe_ms);
}

absl::Status TrialTimer::WarmUp(const Routine& load) {
  if (keep_busy_ != nullptr && clock_probe_.kernel != nullptr) {
    keep_busy_->Start(
        [&device = device_,
         burst = std::vector(kProbesInABurst, clock_probe_.routine.launches.front())] {
          return device.Run(burst, kBurstTimeout).ok();
        });
  }
  HONE_ASSIGN_OR_RETURN(conditions_.probe_ms,
                        stopwatch_.WarmUp(load, clock_probe_.routine, conditions_.probe_ms));
  return absl::OkStatus();
}

absl::StatusOr<Estimate> TrialTimer::Measure(const Routine& routine, double first_launch_ms,
                                             double time_to_beat_ms) {
  const auto rule_for = [&](double time_ms) {
    SamplingRule rule(time_ms, stopwatch_.tick_ms(), conditions_.interference_ms);
    rule.AddFirstLaunch(first_launch_ms);
    return rule;
  };
  HONE_ASSIGN_OR_RETURN(const bool cold, IsCold());
  if (cold) {
    // A candidate that would lose on any clock is not worth a warm-up, which launches it many
    // times.
    SamplingRule lenient = rule_for(kColdSlowdown * time_to_beat_ms);
    HONE_ASSIGN_OR_RETURN(const bool lost, stopwatch_.ConfirmLoss(routine, lenient));
    if (lost) return lenient.estimate();
    HONE_RETURN_IF_ERROR(WarmUp(routine));
  }
  SamplingRule rule = rule_for(time_to_beat_ms);
  HONE_ASSIGN_OR_RETURN(const Estimate estimate, stopwatch_.Measure(routine, rule));
  conditions_.interference_ms = rule.InterferenceToExpect();
  return estimate;
}

absl::StatusOr<std::vector<Estimate>> TrialTimer::Compare(std::span<const Routine> routines,
                                                          absl::Duration budget) {
  HONE_ASSIGN_OR_RETURN(const bool cold, IsCold());
  if (cold) HONE_RETURN_IF_ERROR(WarmUp(routines.front()));
  return stopwatch_.Compare(routines, budget);
}

}  // namespace hone
