#ifndef HONE_TUNER_AUTOTUNER_H_
#define HONE_TUNER_AUTOTUNER_H_

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/problem/problem.h"
#include "hone/tuner/auto_tuning_config.h"   // IWYU pragma: export
#include "hone/tuner/tuning.h"               // IWYU pragma: export
#include "hone/tuner/workers/worker_main.h"  // IWYU pragma: export

// From a problem to its fastest correct configuration, journalled and stored.

namespace hone {

// Tunes in this process, on a device that hone opened or adopted.
absl::StatusOr<Tuning> Autotune(const Problem& problem, Device& device,
                                const AutoTuningConfig& config = {});

// Tunes in worker processes, so that no candidate can take the program down. `selector` is as
// SelectDevice takes it. The workers are hone-worker, or this program if it calls ServeIfWorker.
absl::StatusOr<Tuning> AutotuneInWorkers(const Problem& problem, const std::string& selector,
                                         const AutoTuningConfig& config = {});

// The same, on the very device that this process has opened or adopted.
absl::StatusOr<Tuning> AutotuneInWorkersLike(const Problem& problem, const DeviceInfo& device,
                                             const AutoTuningConfig& config = {});

}  // namespace hone

#endif  // HONE_TUNER_AUTOTUNER_H_
