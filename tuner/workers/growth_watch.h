#ifndef HONE_TUNER_WORKERS_GROWTH_WATCH_H_
#define HONE_TUNER_WORKERS_GROWTH_WATCH_H_

#include <algorithm>
#include <cstdint>

namespace hone {

// Tells a worker whose driver leaks from one that has only been given a larger workload.
class GrowthWatch {
 public:
  // Takes the worker's size after each job.
  bool HasGrown(uint64_t bytes, uint64_t workload_id, int threads) {
    if (workload_id > newest_workload_) {
      newest_workload_ = workload_id;
      jobs_to_settle_ = kJobsToSettle * threads;
    }
    if (jobs_to_settle_ == 0)
      return bytes > settled_bytes_ + std::max(settled_bytes_, kLeastGrowth);
    --jobs_to_settle_;
    settled_bytes_ = std::max(settled_bytes_, bytes);
    return false;
  }

 private:
  static constexpr int kJobsToSettle = 4;
  // A new worker costs about a second, so it must free a good deal.
  static constexpr uint64_t kLeastGrowth = uint64_t{256} << 20;

  uint64_t newest_workload_ = 0;
  int jobs_to_settle_ = 0;
  uint64_t settled_bytes_ = 0;
};

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_GROWTH_WATCH_H_
