#ifndef HONE_TUNER_CLUSTER_JOB_SERVER_H_
#define HONE_TUNER_CLUSTER_JOB_SERVER_H_

#include <cstdint>

#include "hone/tuner/cluster/link.h"
#include "hone/tuner/evaluator.h"

namespace hone {

enum class AfterRound : uint8_t { kGoOn, kQuit };

// Gives the jobs that come over `link` to `evaluator`, and reports their trials, until the round
// ends or the server is told to quit.
AfterRound ServeJobs(Link& link, Evaluator& evaluator, uint64_t round);

}  // namespace hone

#endif  // HONE_TUNER_CLUSTER_JOB_SERVER_H_
