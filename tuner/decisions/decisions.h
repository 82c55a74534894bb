#ifndef HONE_TUNER_DECISIONS_DECISIONS_H_
#define HONE_TUNER_DECISIONS_DECISIONS_H_

#include <vector>

#include "absl/status/status.h"
#include "hone/backends/device_info.h"
#include "hone/cache/cache_folder.h"
#include "hone/problem/problem.h"
#include "hone/tuner/tune_result.h"

// A search's result as the cache keeps it: under the exact shape, and under the shape's bucket too
// if it has been verified there.

namespace hone {

// Stores the winner and its runners-up. Stored choices that the result shows to fail are removed,
// also where it has no winner.
absl::Status StoreResult(const CacheFolder& cache, const Problem& problem, const DeviceInfo& device,
                         const TuneResult& result);

// The stored configurations that the constraints allow at `shape`, the best first.
std::vector<Bindings> StoredChoices(const TunerCache& decisions, const TunerProgramKey& program,
                                    const Problem& problem, const Bindings& shape,
                                    const DeviceFacts& device);

}  // namespace hone

#endif  // HONE_TUNER_DECISIONS_DECISIONS_H_
