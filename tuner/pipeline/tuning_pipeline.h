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
#include "hone/backends/device_info.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/journal.h"
#include "hone/problem/problem.h"
#include "hone/space/space.h"
#include "hone/tuner/auto_tuning_config.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/tune.h"
#include "hone/tuner/tuning.h"

namespace hone {

// kInvalidArgument if the problem cannot run on this API.
absl::Status RequireSource(const Problem& problem, Api api);

// All of tuning one problem that does not depend on the evaluator: the space, the journal, the
// priors, the reference and the decision. Create, then Bind, then Run.
class TuningPipeline {
 public:
  // `config` must outlive it. The time budget counts from here.
  static absl::StatusOr<std::unique_ptr<TuningPipeline>> Create(const Problem& problem,
                                                                const AutoTuningConfig& config);

  absl::Status Bind(const DeviceInfo& device);

  const Problem& problem() const { return problem_; }
  // What an evaluator needs to know to size itself.
  uint64_t DeviceBytes() const;
  int64_t TrialsToCome() const;

  absl::StatusOr<Tuning> Run(Evaluator& evaluator);

 private:
  TuningPipeline(Problem problem, const AutoTuningConfig& config, CacheFolder cache)
      : problem_(std::move(problem)), config_(config), cache_(std::move(cache)) {}

  Bindings ConstantsAt(const Bindings& shape) const;
  bool Admits(const Bindings& shape, const Bindings& config) const;
  absl::StatusOr<Workload> MakeWorkload(const Bindings& shape) const;
  absl::Status PlanVerification();
  absl::StatusOr<TuneResult> Search(Evaluator& evaluator);
  absl::StatusOr<TuneResult> SearchWith(Strategy& strategy, Evaluator& evaluator);
  std::vector<Prior> GatherPriors() const;
  absl::StatusOr<Bindings> Recall() const;

  Problem problem_;
  const AutoTuningConfig& config_;
  const CacheFolder cache_;
  std::vector<Bindings> shapes_;  // The problem's, or the weighted ones.
  TuneOptions options_;
  std::vector<std::string> notes_;

  DeviceInfo device_;
  std::optional<Space> space_;
  JournalHeader header_;
  std::unique_ptr<Journal> journal_;
};

}  // namespace hone

#endif  // HONE_TUNER_PIPELINE_TUNING_PIPELINE_H_
