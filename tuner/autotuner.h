#ifndef HONE_TUNER_AUTOTUNER_H_
#define HONE_TUNER_AUTOTUNER_H_

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/problem/problem.h"
#include "hone/tuner/auto_tuning_config.h"  // IWYU pragma: export
#include "hone/tuner/profiler/profiler.h"
#include "hone/tuner/tuning.h"  // IWYU pragma: export

// From a problem to its fastest correct configuration, journalled and stored.

namespace hone {

// Tunes in this process, on a device that hone opened or adopted.
absl::StatusOr<Tuning> Autotune(const Problem& problem, Device& device,
                                const AutoTuningConfig& config = {});

// Tunes in worker processes, which no candidate can take the program down from. `selector` is as
// SelectDevice takes it. The program must call ServeIfWorker first in main().
absl::StatusOr<Tuning> AutotuneInWorkers(const Problem& problem, const std::string& selector,
                                         const AutoTuningConfig& config = {});

// For those who set up an evaluator of their own.
ProfilerOptions ProfilerOptionsFor(const AutoTuningConfig& config);
// kInvalidArgument if the selector names an API that the problem has no source for.
absl::Status RequireSourceForSelector(const Problem& problem, const std::string& selector);

}  // namespace hone

#endif  // HONE_TUNER_AUTOTUNER_H_
