#include "hone/tuner/autotuner.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/tuner/evaluators/in_process_evaluator.h"
#include "hone/tuner/pipeline/tuning_pipeline.h"
#include "hone/tuner/workers/pool_size.h"
#include "hone/tuner/workers/worker_pool.h"
#include "hone/util/status_macros.h"

namespace hone {

ProfilerOptions ProfilerOptionsFor(const AutoTuningConfig& config) {
  return {.timeout = config.trial_timeout,
          .workloads_kept = std::max<size_t>(1, config.shapes.size())};
}

absl::Status RequireSourceForSelector(const Problem& problem, const std::string& selector) {
  const std::optional<Api> api = ApiNamed(selector.substr(0, selector.find(':')));
  return api ? RequireSource(problem, *api) : absl::OkStatus();
}

absl::StatusOr<Tuning> Autotune(const Problem& problem, Device& device,
                                const AutoTuningConfig& config) {
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<TuningPipeline> run,
                        TuningPipeline::Create(problem, config, device.info()));
  // On a CPU, a second compiler would take cores from the kernel that is being timed.
  const bool on_cpu = device.info().kind == DeviceKind::kCpu;
  const int threads = config.compilers.value_or(on_cpu ? 1 : UsefulCompilers());
  InProcessEvaluator evaluator(device, run->problem(), ProfilerOptionsFor(config), threads);
  return run->Run(evaluator);
}

absl::StatusOr<Tuning> AutotuneInWorkers(const Problem& problem, const std::string& selector,
                                         const AutoTuningConfig& config) {
  const absl::Time started = absl::Now();
  HONE_RETURN_IF_ERROR(CheckTunable(problem, config));
  HONE_RETURN_IF_ERROR(RequireSourceForSelector(problem, selector));
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<WorkerPool> pool,
                        WorkerPool::Create(selector, problem.Apis()));
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<TuningPipeline> run,
                        TuningPipeline::Create(problem, config, pool->device(), started));
  const PoolDemand demand = {.compilers = config.compilers.value_or(UsefulCompilers()),
                             .testbed_bytes = run->DeviceBytes(),
                             .trials = run->TrialsToCome()};
  pool->Prepare(run->problem(), ProfilerOptionsFor(config), ChoosePoolSize(pool->device(), demand));
  return run->Run(*pool);
}

}  // namespace hone
