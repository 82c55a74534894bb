#ifndef HONE_RUNTIME_SAFE_SEARCH_H_
#define HONE_RUNTIME_SAFE_SEARCH_H_

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/problem/problem.h"
#include "hone/tuner/autotuner.h"

namespace hone {

// Like Autotune, but a candidate that takes the process down is skipped from the next start on.
absl::StatusOr<Tuning> AutotuneWithCrashRecord(const Problem& problem, Device& device,
                                               AutoTuningConfig config);

}  // namespace hone

#endif  // HONE_RUNTIME_SAFE_SEARCH_H_
