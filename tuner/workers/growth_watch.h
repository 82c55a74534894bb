#ifndef HONE_TUNER_WORKERS_GROWTH_WATCH_H_
#define HONE_TUNER_WORKERS_GROWTH_WATCH_H_

#include <algorithm>
#include <cstdint>

namespace hone {

// Tells a worker whose driver leaks from one that has only been given a larger workload.
class GrowthWatch {
 public:
  // Takes the worker's size after each job. The first jobs of a new workload set the baseline.
  bool HasGrown(uint64_t bytes, uint64_t workload_id, int threads) {
    if (workload_id > newest_workload_) {
      newest_workload_ = workload_id;
      warm_up_jobs_ = kWarmUpJobs * threads;
    }
    if (warm_up_jobs_ == 0)
      return bytes > baseline_bytes_ + std::max(baseline_bytes_, kLeastGrowth);
    --warm_up_jobs_;
    baseline_bytes_ = std::max(baseline_bytes_, bytes);
    return false;
  }

 private:
  static constexpr int kWarmUpJobs = 4;
  // A new worker costs about a second, so it must free a good deal.
  static constexpr uint64_t kLeastGrowth = uint64_t{256} << 20;

  uint64_t newest_workload_ = 0;
  int warm_up_jobs_ = 0;
  uint64_t baseline_bytes_ = 0;
};

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_GROWTH_WATCH_H_
