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

// Decides when a candidate has been timed often enough. No candidate loses by one launch.
class SamplingRule {
 public:
  enum class Verdict : uint8_t { kKeepSampling, kStable, kCannotWin };

  // `interference` is how much time other work may add to a sample. A loss by less than that takes
  // more launches to confirm.
  SamplingRule(double time_to_beat, double resolution, double interference = 0)
      : time_to_beat_(time_to_beat), resolution_(resolution), interference_(interference) {}

  // Takes the time of a launch that may be slow for being the first. It counts towards a loss, but
  // towards the estimate only while there are fewer than two samples.
  void AddFirstLaunch(double time) { launches_.push_back(time); }

  Verdict Add(double sample);

  // For candidates that are sampled in rounds, whose best time changes as they go.
  void set_time_to_beat(double time) { time_to_beat_ = time; }

  // Whether the launches so far are too slow to win. Interference only ever adds time, so this is
  // judged on the fastest. There must have been a launch.
  bool IsLosing() const;

  Estimate estimate() const;

  // The interference for the next candidate's rule: what these samples show, or else a little less
  // than this rule was given.
  double InterferenceToExpect() const;

 private:
  bool TwoLaunchesSuffice() const;
  bool LossIsConfirmed() const;

  double time_to_beat_;
  double resolution_;
  double interference_;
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
