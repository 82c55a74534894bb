#include "hone/tuner/timing/sampling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace hone {
namespace {

// How many times the time to beat the fastest of 1, 2, 3 or more launches must take to be out.
constexpr std::array<double, 3> kLosingRatio = {5, 1.4, 1.1};
// Two launches agree if they are within this ratio.
constexpr double kAgreement = 1.25;
// Two launches that are this long, and agree within this share, are a measurement.
constexpr double kLongLaunch = 0.5;
constexpr double kCloseAgreement = 0.015;
// A sample that takes this many times the fastest was disturbed.
constexpr double kDisturbed = 1.5;
// Sharing a processor delays a launch by less than this. Longer stalls rarely come twice running.
constexpr double kMostInterference = 100;
constexpr double kInterferenceDecay = 0.9;  // From one candidate to the next.
// A loss that interference could explain is confirmed by this many launches, or this much time.
constexpr size_t kLaunchesInDoubt = 8;
constexpr double kTimeInDoubt = 250;
constexpr double kStableMargin = 0.015;
constexpr size_t kFewestSamples = 3;
constexpr size_t kMostSamples = 20;
// Slow kernels get few samples. The finals look at them again.
constexpr double kSamplingBudget = 50;

// The lower median for 2 parts, the lower quartile for 4.
double LowerQuantile(std::vector<double> values, int parts) {
  const auto place = values.begin() + (std::ssize(values) - 1) / parts;
  std::ranges::nth_element(values, place);
  return *place;
}

// Student's t at 97.5%: tabled while it falls steeply, then within 0.3% by its series.
double StudentT(size_t degrees) {
  static constexpr std::array<double, 4> kFirst = {12.706, 4.303, 3.182, 2.776};
  if (degrees <= kFirst.size()) return kFirst[degrees - 1];
  const auto n = static_cast<double>(degrees);
  return 1.960 + 2.372 / n + 3.3 / (n * n);
}

}  // namespace

Estimate Summarize(std::span<const double> samples, double resolution) {
  std::vector<double> kept(samples.begin(), samples.end());
  const double median = LowerQuantile(kept, 2);
  std::vector<double> deviations = kept;
  for (double& deviation : deviations) deviation = std::abs(deviation - median);
  const double sigma = 1.4826 * LowerQuantile(deviations, 2);
  // On a loaded machine most samples can be disturbed, and then the median is one of them.
  const double limit = std::min(median + std::max({4 * sigma, 1.01 * resolution, 0.15 * median}),
                                2 * LowerQuantile(kept, 4) + 2.01 * resolution);
  std::erase_if(kept, [&](double sample) { return sample > limit; });

  const auto count = static_cast<double>(kept.size());
  Estimate estimate = {.mean = std::accumulate(kept.begin(), kept.end(), 0.0) / count,
                       .samples = static_cast<int>(kept.size())};
  if (kept.size() < 2) return estimate;
  double squares = 0;
  for (const double sample : kept) squares += (sample - estimate.mean) * (sample - estimate.mean);
  estimate.margin = StudentT(kept.size() - 1) * std::sqrt(squares / (count - 1) / count);
  return estimate;
}

SamplingRule::Verdict SamplingRule::Add(double sample) {
  launches_.push_back(sample);
  samples_.push_back(sample);
  const bool losing = IsLosing();
  if (losing && LossIsConfirmed()) return Verdict::kCannotWin;
  if (samples_.size() >= kMostSamples || TwoLaunchesSuffice()) return Verdict::kStable;
  const Estimate so_far = estimate();
  const bool precise = so_far.samples >= static_cast<int>(kFewestSamples) &&
                       so_far.margin <= kStableMargin * so_far.mean;
  const bool costly = !losing && samples_.size() >= 2 &&
                      so_far.mean * static_cast<double>(samples_.size()) >= kSamplingBudget;
  return precise || costly ? Verdict::kStable : Verdict::kKeepSampling;
}

Estimate SamplingRule::estimate() const {
  return Summarize(samples_.size() >= 2 ? samples_ : launches_, resolution_);
}

bool SamplingRule::IsLosing() const {
  const double ratio = kLosingRatio[std::min(launches_.size(), kLosingRatio.size()) - 1];
  return std::ranges::min(launches_) > ratio * time_to_beat_ + resolution_;
}

// Interference does not slow two long launches by the same amount. A search needs no more, since
// the finals time the best again.
bool SamplingRule::TwoLaunchesSuffice() const {
  if (launches_.size() != 2 || samples_.size() != 1 || interference_ > resolution_) return false;
  const auto [fastest, slowest] = std::ranges::minmax(launches_);
  return fastest >= kLongLaunch && slowest - fastest + resolution_ <= kCloseAgreement * fastest;
}

bool SamplingRule::LossIsConfirmed() const {
  if (launches_.size() < 2) return false;
  const auto [fastest, slowest] = std::ranges::minmax(launches_);
  if (fastest - time_to_beat_ <= 2 * InterferenceToExpect()) {
    return launches_.size() >= kLaunchesInDoubt ||
           (samples_.size() >= 2 &&
            std::accumulate(samples_.begin(), samples_.end(), 0.0) >= kTimeInDoubt);
  }
  return launches_.size() > 2 || fastest >= kMostInterference ||
         slowest <= kAgreement * fastest + resolution_;
}

double SamplingRule::InterferenceToExpect() const {
  const double fastest = std::ranges::min(launches_);
  const double slowest = samples_.empty() ? 0 : std::ranges::max(samples_);
  const double seen = slowest > kDisturbed * fastest + resolution_ ? slowest - fastest : 0;
  return std::max(std::min(seen, kMostInterference), kInterferenceDecay * interference_);
}

Batch PlanBatch(double launch_time, double tick) {
  constexpr double kMostLaunches = 1024;
  const double ticks = launch_time / tick;
  // Separate timers start at unrelated points of a tick, so their errors average out as the root
  // of their number. Under two ticks that would take too many.
  const bool together = ticks < 2;
  const double launches = together ? 40 / ticks : 100 / (ticks * ticks);
  return {static_cast<int>(std::clamp(std::ceil(launches), 1.0, kMostLaunches)), together};
}

}  // namespace hone
