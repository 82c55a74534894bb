#ifndef HONE_TUNER_SEARCH_FINALS_H_
#define HONE_TUNER_SEARCH_FINALS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/cache/journal.h"
#include "hone/space/space.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/search/trial_log.h"
#include "hone/tuner/tune_result.h"

namespace hone {

// Times the best trials and the default again, verifies them on further shapes, and journals the
// verdict. One that fails is logged as failed, and the next best takes its place. If the journal
// has the verdict on these trials already, nothing runs. kCancelled if the user interrupts.
absl::StatusOr<FinalRanking> HoldFinals(const Space& space, Evaluator& evaluator, TrialLog& log,
                                        StopReason stop_reason, const TuneOptions& options,
                                        TuneResult& result);

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_FINALS_H_
