#ifndef HONE_TUNER_TIMING_TRIAL_TIMER_H_
#define HONE_TUNER_TIMING_TRIAL_TIMER_H_

#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/tuner/timing/clock_probe.h"
#include "hone/tuner/timing/device_conditions.h"
#include "hone/tuner/timing/keep_busy_lock.h"
#include "hone/tuner/timing/sampling.h"
#include "hone/tuner/timing/stopwatch.h"

namespace hone {

// Times verified candidates during one exclusive turn on a device. It warms the device up first
// if its clock is slow.
class TrialTimer {
 public:
  // `clock_probe` is empty on a CPU. If `keep_busy` is given, the caller holds it, and after a
  // warm-up it keeps the clock high between turns.
  TrialTimer(Stopwatch stopwatch, Device& device, const ClockProbe& clock_probe,
             KeepBusyLock* keep_busy, DeviceConditions conditions)
      : stopwatch_(std::move(stopwatch)),
        device_(device),
        clock_probe_(clock_probe),
        keep_busy_(keep_busy),
        conditions_(conditions) {}

  // Samples until the time is known well, or is known to be above `time_to_beat_ms`.
  // `first_launch_ms` is the time of the launch that was verified.
  absl::StatusOr<Estimate> Measure(const Routine& routine, double first_launch_ms,
                                   double time_to_beat_ms);

  // As Stopwatch::Compare.
  absl::StatusOr<std::vector<Estimate>> Compare(std::span<const Routine> routines,
                                                absl::Duration budget);

  // For the next turn's timer.
  const DeviceConditions& conditions() const { return conditions_; }

 private:
  absl::StatusOr<bool> IsCold() const;
  absl::Status WarmUp(const Routine& load);

  const Stopwatch stopwatch_;
  Device& device_;
  const ClockProbe& clock_probe_;
  KeepBusyLock* const keep_busy_;
  DeviceConditions conditions_;
};

}  // namespace hone

#endif  // HONE_TUNER_TIMING_TRIAL_TIMER_H_
