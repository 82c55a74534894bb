#ifndef HONE_TUNER_SEARCH_FINALS_H_
#define HONE_TUNER_SEARCH_FINALS_H_

#include "absl/status/statusor.h"
#include "hone/cache/journal.h"
#include "hone/space/space.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/search/trial_log.h"
#include "hone/tuner/tune_result.h"

namespace hone {

// How many finalists stay as the winner and its runners-up, besides the default.
inline constexpr int kFinalistsKept = 4;

// Times the best trials, the default and the incumbents again, audits those that are kept, and
// journals the ranking. One that fails is logged as failed, and the next best takes its place. If
// the journal has the ranking of these trials already, nothing runs. Where the default turns out to
// be in doubt, the ranking is empty and its stop reason says so. kCancelled if the user interrupts.
absl::StatusOr<FinalRanking> HoldFinals(const Space& space, Evaluator& evaluator, TrialLog& log,
                                        StopReason stop_reason, const TuneOptions& options);

// What is left of the finals after an interruption: the best trial that passes an audit at its own
// shape, as a ranking of one or none. It is not journalled.
absl::StatusOr<FinalRanking> AuditBest(Evaluator& evaluator, TrialLog& log, TuneOptions options);

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_FINALS_H_
