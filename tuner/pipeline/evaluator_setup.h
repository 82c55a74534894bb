#ifndef HONE_TUNER_PIPELINE_EVALUATOR_SETUP_H_
#define HONE_TUNER_PIPELINE_EVALUATOR_SETUP_H_

#include <string>

#include "absl/status/status.h"
#include "hone/problem/problem.h"
#include "hone/tuner/auto_tuning_config.h"
#include "hone/tuner/pipeline/tuning_pipeline.h"
#include "hone/tuner/profiler/profiler.h"
#include "hone/tuner/workers/pool_size.h"

// What every way of tuning needs in order to set up its evaluator.

namespace hone {

ProfilerOptions ProfilerOptionsFor(const AutoTuningConfig& config);

PoolDemand PoolDemandOf(const TuningPipeline& pipeline, const AutoTuningConfig& config);

// Finds bad input before any driver starts, such as a selector of an API that has no source.
absl::Status CheckTunableOn(const std::string& selector, const Problem& problem,
                            const AutoTuningConfig& config);

}  // namespace hone

#endif  // HONE_TUNER_PIPELINE_EVALUATOR_SETUP_H_
