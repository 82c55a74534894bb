#include "hone/tuner/autotuner.h"

#include <memory>
#include <utility>

#include "hone/tuner/evaluators/in_process_evaluator.h"
#include "hone/tuner/pipeline/evaluator_setup.h"
#include "hone/tuner/pipeline/tuning_pipeline.h"
#include "hone/tuner/workers/pool_size.h"
#include "hone/tuner/workers/worker_pool.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

absl::StatusOr<Tuning> TuneInPool(const Problem& problem, const DeviceQuery& query,
                                  const AutoTuningConfig& config) {
  const absl::Time started = absl::Now();
  HONE_RETURN_IF_ERROR(CheckTunableOn(query.selector, problem, config));
  HONE_ASSIGN_OR_RETURN(FirstWorker first, FirstWorker::Start(query, config.worker_program));
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<TuningPipeline> run,
                        TuningPipeline::Create(problem, config, first.device, started));
  const PoolSize size = ChoosePoolSize(first.device, PoolDemandOf(*run, config));
  WorkerPool pool(std::move(first), {run->problem(), ProfilerOptionsFor(config), size});
  return run->Run(pool);
}

}  // namespace

absl::StatusOr<Tuning> Autotune(const Problem& problem, Device& device,
                                const AutoTuningConfig& config) {
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<TuningPipeline> run,
                        TuningPipeline::Create(problem, config, device.info()));
  // A thread cannot be paused while a candidate is timed.
  const int threads =
      config.compilers.value_or(CompilingDisturbs(device.info()) ? 1 : UsefulCompilers());
  InProcessEvaluator evaluator(device, run->problem(), ProfilerOptionsFor(config), threads);
  return run->Run(evaluator);
}

absl::StatusOr<Tuning> AutotuneInWorkers(const Problem& problem, const std::string& selector,
                                         const AutoTuningConfig& config) {
  return TuneInPool(problem, {selector, problem.Apis()}, config);
}

absl::StatusOr<Tuning> AutotuneInWorkersLike(const Problem& problem, const DeviceInfo& device,
                                             const AutoTuningConfig& config) {
  return TuneInPool(problem, {.same_as = device}, config);
}

}  // namespace hone
