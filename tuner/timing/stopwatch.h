#ifndef HONE_TUNER_TIMING_STOPWATCH_H_
#define HONE_TUNER_TIMING_STOPWATCH_H_

#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/tuner/timing/sampling.h"

namespace hone {

// Runs commands on a device, and gives their timers in milliseconds.
using CommandRunner = std::function<absl::StatusOr<std::vector<double>>(std::span<const Command>)>;

// What is timed, and what must come before it every time.
struct Routine {
  std::vector<Command> preparation;
  std::vector<Command> launches;
};

// Times routines on a device that nothing else is using.
class Stopwatch {
 public:
  Stopwatch(CommandRunner run, double tick_ms, std::function<absl::Time()> now = absl::Now)
      : run_(std::move(run)), tick_ms_(tick_ms), now_(std::move(now)) {}

  double tick_ms() const { return tick_ms_; }

  // Keeps the device busy with `load` until its clock has settled, or until the probe is as fast as
  // `settled_probe_ms` again. Returns the probe's time then.
  absl::StatusOr<double> WarmUp(const Routine& load, const Routine& clock_probe,
                                std::optional<double> settled_probe_ms) const;

  // The time of a fixed piece of work, which shows the state of the device's clock. A GPU can slow
  // down fivefold between two trials, and then stay there for as long as its load is light.
  absl::StatusOr<double> TimeProbe(const Routine& clock_probe) const;
  bool HasSlowed(double probe_ms, double settled_probe_ms) const;

  // Launches for as long as the rule finds the routine losing. Returns whether it has lost.
  absl::StatusOr<bool> ConfirmLoss(const Routine& routine, SamplingRule& rule) const;

  // Samples until the rule has reached a verdict.
  absl::StatusOr<Estimate> Measure(const Routine& routine, SamplingRule& rule) const;

  // Samples in turns, so that drift falls on all alike, until the fastest is known or `budget` is
  // spent. Those that are clearly behind drop out early. If the times are still too noisy to rank
  // then, it goes on for up to four times the budget.
  absl::StatusOr<std::vector<Estimate>> Compare(std::span<const Routine> routines,
                                                absl::Duration budget) const;

 private:
  absl::StatusOr<double> Sample(const Routine& routine, Batch batch) const;
  // Chooses the batch, and returns a first sample of it.
  absl::StatusOr<double> Calibrate(const Routine& routine, Batch& batch) const;

  CommandRunner run_;
  double tick_ms_;
  std::function<absl::Time()> now_;
};

}  // namespace hone

#endif  // HONE_TUNER_TIMING_STOPWATCH_H_
