#ifndef HONE_TUNER_PIPELINE_TUNING_PIPELINE_H_
#define HONE_TUNER_PIPELINE_TUNING_PIPELINE_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "hone/backends/device_info.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/journal.h"
#include "hone/problem/problem.h"
#include "hone/space/space.h"
#include "hone/tuner/auto_tuning_config.h"
#include "hone/tuner/decisions/stored_decisions.h"
#include "hone/tuner/diagnosis/unused_parameters.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/tune.h"
#include "hone/tuner/tuning.h"

namespace hone {

// kInvalidArgument if the problem cannot run on this API.
absl::Status RequireSource(const Problem& problem, Api api);

// Finds what is wrong with a request whatever the device is, so that no driver has to start first.
absl::Status CheckTunable(const Problem& problem, const AutoTuningConfig& config);

// All of tuning one problem on one device that does not depend on the evaluator: the space, the
// journal, the priors, the reference and the decision.
class TuningPipeline {
 public:
  // `config` must outlive it. The time budget counts from `started`.
  static absl::StatusOr<std::unique_ptr<TuningPipeline>> Create(const Problem& problem,
                                                                const AutoTuningConfig& config,
                                                                const DeviceInfo& device,
                                                                absl::Time started = absl::Now());

  const Problem& problem() const { return problem_; }
  // What an evaluator needs to know to size itself.
  uint64_t DeviceBytes() const;
  int64_t TrialsToCome() const;

  absl::StatusOr<Tuning> Run(Evaluator& evaluator);

 private:
  TuningPipeline(Problem problem, std::vector<Bindings> shapes, const AutoTuningConfig& config,
                 DeviceInfo device, CacheFolder cache, absl::Time started);

  absl::Status PrepareSearch();
  // Sets the space and the verification. `problem` must last as long as they do.
  absl::Status PlanSearch(const Problem& problem);

  Bindings ConstantsAt(const Bindings& shape) const;
  absl::StatusOr<TuneResult> Search(Evaluator& evaluator);
  absl::StatusOr<TuneResult> SearchWith(Strategy& strategy, Evaluator& evaluator);
  std::vector<Prior> GatherPriors() const;
  // What to run without a search.
  absl::Status Recall(StoredDecisions stored, Tuning& tuning) const;
  void Store(StoredDecisions& stored, Tuning& tuning) const;

  const Problem problem_;
  const std::vector<Bindings> shapes_;  // The problem's, or the weighted ones.
  const AutoTuningConfig& config_;
  const DeviceInfo device_;
  const CacheFolder cache_;
  const Criteria criteria_;
  TuneOptions options_;

  // Empty if tuning is disabled.
  std::optional<Space> space_;
  UnusedParameters unused_;
  JournalHeader header_;
  std::unique_ptr<Journal> journal_;
};

}  // namespace hone

#endif  // HONE_TUNER_PIPELINE_TUNING_PIPELINE_H_
