#ifndef HONE_TUNER_WORKERS_BLAME_H_
#define HONE_TUNER_WORKERS_BLAME_H_

#include <cstdint>

namespace hone {

// How a job is run again after its worker has ended under it.
struct Isolation {
  bool alone = false;  // With no other job in its worker, or on a CPU in any worker.
  bool fresh = false;  // As the first job of its worker, whose memory no other kernel has touched.
  int outside_deaths = 0;
};

// What is known when a worker has ended under a job.
struct WorkerFailure {
  enum class Kind : uint8_t { kCrash, kKilledFromOutside, kTimeout };

  Kind kind = Kind::kCrash;
  bool had_rivals = false;       // Other jobs could have caused it.
  bool worker_was_used = false;  // Earlier jobs could have.
};

enum class Blame : uint8_t {
  kRetry,  // With the new isolation.
  kGuilty,
  kUnlucky,  // Given up for this run, and not held against it.
};

// A job is blamed only where nothing else can have caused the incident.
inline Blame AssignBlame(const WorkerFailure& incident, Isolation& isolation) {
  constexpr int kMostOutsideDeaths = 3;
  if (incident.kind == WorkerFailure::Kind::kKilledFromOutside) {
    // It may be the one that eats the memory, so the second time it runs alone. Until then, the
    // deaths may all be others' doing, and count as one.
    if (!isolation.alone && isolation.outside_deaths > 0 && incident.had_rivals) {
      isolation.alone = true;
      return Blame::kRetry;
    }
    isolation.alone |= isolation.outside_deaths > 0;
    return ++isolation.outside_deaths < kMostOutsideDeaths ? Blame::kRetry : Blame::kUnlucky;
  }
  if (incident.had_rivals && !isolation.alone) {
    isolation.alone = true;
    return Blame::kRetry;
  }
  if (incident.kind == WorkerFailure::Kind::kCrash && incident.worker_was_used &&
      !isolation.fresh) {
    isolation.fresh = true;
    return Blame::kRetry;
  }
  return Blame::kGuilty;
}

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_BLAME_H_
