#ifndef HONE_TUNER_WORKERS_BLAME_H_
#define HONE_TUNER_WORKERS_BLAME_H_

#include <cstdint>

namespace hone {

// How a job is run again after its worker has ended under it.
struct Isolation {
  bool alone = false;  // With no other job in its worker, or on a CPU in any worker.
  bool fresh = false;  // As the first job of its worker, whose memory no other kernel has touched.
  int outside_kills = 0;
};

// What is known when a worker has ended under a job.
struct WorkerFailure {
  enum class Kind : uint8_t { kCrash, kKilledFromOutside, kTimeout };

  Kind kind = Kind::kCrash;
  bool had_concurrent_jobs = false;  // Other jobs could have caused it.
  bool worker_was_used = false;      // Earlier jobs could have.
};

enum class Blame : uint8_t {
  kRetry,      // With the new isolation.
  kPermanent,  // The configuration's own fault.
  kTransient,  // Given up for this run. The next run tries it again.
};

// A job is blamed only where nothing else can have caused the failure.
inline Blame AssignBlame(const WorkerFailure& worker_failure, Isolation& isolation) {
  constexpr int kMostOutsideKills = 3;
  if (worker_failure.kind == WorkerFailure::Kind::kKilledFromOutside) {
    // This job may be what runs out of memory, so after a second kill it runs alone. Until then,
    // other jobs may have caused the kills, so they count as one.
    if (!isolation.alone && isolation.outside_kills > 0 && worker_failure.had_concurrent_jobs) {
      isolation.alone = true;
      return Blame::kRetry;
    }
    isolation.alone |= isolation.outside_kills > 0;
    return ++isolation.outside_kills < kMostOutsideKills ? Blame::kRetry : Blame::kTransient;
  }
  if (worker_failure.had_concurrent_jobs && !isolation.alone) {
    isolation.alone = true;
    return Blame::kRetry;
  }
  if (worker_failure.kind == WorkerFailure::Kind::kCrash && worker_failure.worker_was_used &&
      !isolation.fresh) {
    isolation.fresh = true;
    return Blame::kRetry;
  }
  return Blame::kPermanent;
}

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_BLAME_H_
