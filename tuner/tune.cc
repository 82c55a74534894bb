#include "hone/tuner/tune.h"

#include <optional>
#include <utility>

#include "hone/tuner/search/finals.h"
#include "hone/tuner/search/search.h"
#include "hone/tuner/search/trial_log.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// Fills in the stop reason and the search's notes. Returns no ranking if there were no finals.
absl::StatusOr<std::optional<FinalRanking>> SearchAndRank(const Space& space, Strategy& strategy,
                                                          Evaluator& evaluator, TrialLog& log,
                                                          const TuneOptions& options,
                                                          TuneResult& result) {
  Search search(space, strategy, evaluator, log, options);
  HONE_ASSIGN_OR_RETURN(result.stop_reason, search.Run());
  result.notes = search.notes();
  if (result.stop_reason == StopReason::kDefaultInDoubt) return FinalRanking();
  if (!options.verification) return std::nullopt;
  return HoldFinals(space, evaluator, log, result.stop_reason, options);
}

void TakeRanking(const Space& space, FinalRanking ranking, TuneResult& result) {
  if (ranking.stop_reason == StopReasonName(StopReason::kDefaultInDoubt)) {
    result.stop_reason = StopReason::kDefaultInDoubt;
  }
  for (const Trial& trial : ranking.ranking) {
    if (result.default_trial && trial.config == result.default_trial->config) {
      result.default_trial = trial;
    }
    if (!result.best) {
      result.best = trial;
    } else if (space.Find(trial.config)) {
      result.runners_up.push_back(trial);
    }
  }
  result.ties = ranking.ties;
  result.verified_shapes = std::move(ranking.verified_shapes);
  result.finalists = std::move(ranking.finalists);
  result.notes.insert(result.notes.end(), ranking.notes.begin(), ranking.notes.end());
}

}  // namespace

absl::StatusOr<TuneResult> Tune(const Space& space, Strategy& strategy, Evaluator& evaluator,
                                const TuneOptions& options) {
  TrialLog log(space, options);
  TuneResult result;
  absl::StatusOr<std::optional<FinalRanking>> ranking =
      SearchAndRank(space, strategy, evaluator, log, options, result);
  if (absl::IsCancelled(ranking.status())) {
    result.stop_reason = StopReason::kInterrupted;
    ranking = std::nullopt;
    if (options.verification) ranking = AuditBest(evaluator, log, options);
  }
  HONE_RETURN_IF_ERROR(ranking.status());

  if (const TrialLog::Entry* standard = log.DefaultEntry()) result.default_trial = standard->trial;
  if (options.verification && options.verification->default_is_reference) {
    result.reference_config = log.leader();
  }
  if (*ranking) {
    TakeRanking(space, **std::move(ranking), result);
  } else if (log.best() != nullptr) {
    result.best = log.best()->trial;
  }
  result.measured = log.measured();
  result.trials = std::move(log).TakeTrials();
  return result;
}

}  // namespace hone
