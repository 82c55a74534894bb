#include "hone/tuner/pipeline/evaluator_setup.h"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "hone/util/status_macros.h"

namespace hone {

ProfilerOptions ProfilerOptionsFor(const AutoTuningConfig& config) {
  return {.timeout = config.trial_timeout,
          .workloads_kept = std::max<size_t>(1, config.shapes.size())};
}

PoolDemand PoolDemandOf(const TuningPipeline& pipeline, const AutoTuningConfig& config) {
  return {config.compilers, pipeline.DeviceBytes(), pipeline.TrialsToCome()};
}

absl::Status CheckTunableOn(const std::string& selector, const Problem& problem,
                            const AutoTuningConfig& config) {
  HONE_RETURN_IF_ERROR(CheckTunable(problem, config));
  const std::optional<Api> api = ApiNamed(selector.substr(0, selector.find(':')));
  return api ? RequireSource(problem, *api) : absl::OkStatus();
}

}  // namespace hone
