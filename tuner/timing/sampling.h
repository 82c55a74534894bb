#ifndef HONE_TUNER_TIMING_SAMPLING_H_
#define HONE_TUNER_TIMING_SAMPLING_H_

#include <cstdint>
#include <span>
#include <vector>

// The statistics of timing. Nothing here sees a device. Times are in milliseconds.

namespace hone {

struct Estimate {
  double mean = 0;
  double margin = 0;  // Half the width of the mean's 95% confidence interval; 0 for one sample.
  int samples = 0;
};

// The mean without the slow outliers. A median would not do: with a coarse timer it is always a
// whole number of ticks. Samples within `resolution` of the median are never outliers.
Estimate Summarize(std::span<const double> samples, double resolution);

// Decides when a candidate has been timed often enough.
class SamplingRule {
 public:
  enum class Verdict : uint8_t { kKeepSampling, kStable, kCannotWin };

  SamplingRule(double time_to_beat, double resolution)
      : time_to_beat_(time_to_beat), resolution_(resolution) {}

  // Takes the time of the launch that was verified. It may be slow for being the first, so it
  // counts towards a loss but not towards the estimate, unless it stays alone.
  Verdict AddFirstLaunch(double time);

  // Interference only ever adds time, so a loss is judged on the fastest sample.
  Verdict Add(double sample);

  Estimate estimate() const;

 private:
  bool CannotWin() const;

  const double time_to_beat_;
  const double resolution_;
  std::vector<double> launches_;  // With the first.
  std::vector<double> samples_;
};

// How many launches make one sample, so that the timer's tick does not decide it.
struct Batch {
  int launches = 1;
  // One timer around all of them, instead of one around each.
  bool together = false;
};
Batch PlanBatch(double launch_time, double tick);

}  // namespace hone

#endif  // HONE_TUNER_TIMING_SAMPLING_H_
