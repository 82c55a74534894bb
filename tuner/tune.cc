#include "hone/tuner/tune.h"

#include <utility>

#include "hone/tuner/search/finals.h"
#include "hone/tuner/search/search.h"
#include "hone/tuner/search/trial_log.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// Fills in the stop reason and the notes. No verdict means that there were no finals.
absl::StatusOr<std::optional<FinalRanking>> SearchAndRank(const Space& space, Strategy& strategy,
                                                          Evaluator& evaluator, TrialLog& log,
                                                          const TuneOptions& options,
                                                          TuneResult& result) {
  Search search(space, strategy, evaluator, log, options);
  HONE_ASSIGN_OR_RETURN(result.stop_reason, search.Run());
  result.notes = search.notes();
  result.measured = log.measured();
  if (!options.verification || result.stop_reason == StopReason::kDefaultInDoubt) {
    return std::nullopt;
  }
  return HoldFinals(space, evaluator, log, result.stop_reason, options, result);
}

}  // namespace

absl::StatusOr<TuneResult> Tune(const Space& space, Strategy& strategy, Evaluator& evaluator,
                                const TuneOptions& options) {
  TrialLog log(space, options);
  TuneResult result;
  absl::StatusOr<std::optional<FinalRanking>> verdict =
      SearchAndRank(space, strategy, evaluator, log, options, result);
  if (absl::IsCancelled(verdict.status())) {
    result.stop_reason = StopReason::kInterrupted;
    result.measured = log.measured();
    verdict = std::nullopt;
  }
  HONE_RETURN_IF_ERROR(verdict.status());

  if (const TrialLog::Entry* standard = log.DefaultEntry()) result.default_trial = standard->trial;
  if (*verdict) {
    for (const Trial& trial : (*verdict)->ranking) {
      if (result.default_trial && trial.config == result.default_trial->config) {
        result.default_trial = trial;
      }
      if (!result.best) {
        result.best = trial;
      } else if (space.Find(trial.config)) {
        result.runners_up.push_back(trial);
      }
    }
    result.measured = log.measured();
    result.ties = (*verdict)->ties;
    result.verified_shapes = (*verdict)->verified_shapes;
  } else if (log.best() != nullptr && result.stop_reason != StopReason::kDefaultInDoubt) {
    result.best = log.best()->trial;
  }
  result.trials = std::move(log).TakeTrials();
  return result;
}

}  // namespace hone
