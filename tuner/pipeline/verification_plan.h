#ifndef HONE_TUNER_PIPELINE_VERIFICATION_PLAN_H_
#define HONE_TUNER_PIPELINE_VERIFICATION_PLAN_H_

#include "absl/status/statusor.h"
#include "hone/backends/device_info.h"
#include "hone/problem/problem.h"
#include "hone/tuner/auto_tuning_config.h"
#include "hone/tuner/tune_options.h"
#include "hone/tuner/tune_result.h"

namespace hone {

// The data that candidates run on at one shape.
absl::StatusOr<Workload> MakeWorkload(const Problem& problem, const DeviceInfo& device,
                                      const AutoTuningConfig& config, const Bindings& shape,
                                      const InputPattern& pattern = {});

// What a search's outputs are compared with, and what its finalists are audited on. `problem`,
// `device` and `config` must outlive the result.
absl::StatusOr<Verification> PlanVerification(const Problem& problem, const DeviceInfo& device,
                                              const AutoTuningConfig& config);

// Says in the result what the reference was, and which shapes the result may serve.
void DescribeVerification(const Problem& problem, const AutoTuningConfig& config,
                          const Verification& verification, TuneResult& result);

}  // namespace hone

#endif  // HONE_TUNER_PIPELINE_VERIFICATION_PLAN_H_
