#ifndef HONE_TUNER_TUNE_H_
#define HONE_TUNER_TUNE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/cache/trial.h"
#include "hone/space/space.h"
#include "hone/strategies/strategy.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/tune_options.h"

namespace hone {

enum class StopReason : uint8_t {
  kExhausted,
  kMaxTrials,
  kMaxTime,
  kTarget,
  kConverged,
  kInterrupted,
  kDefaultInDoubt,  // The default is the reference, and the odd one out. There is no winner.
};

// "exhausted", "max_trials", ...
std::string_view StopReasonName(StopReason reason);

struct TuneResult {
  std::optional<Trial> best;  // None if no configuration worked.
  std::optional<Trial> default_trial;
  std::vector<Trial> runners_up;
  int ties = 0;                           // How many of the first runners-up tie with the winner.
  std::vector<Bindings> verified_shapes;  // Further shapes on which all of those are right.
  std::vector<Trial> trials;              // In order, earlier runs' included.
  int64_t measured = 0;                   // How many of them this call ran.
  StopReason stop_reason = StopReason::kExhausted;
  std::vector<std::string> notes;  // What the user should know about the result.
};

// Searches `space`. Touches no driver. A bad candidate is a trial with a status; an error means
// that the run could not go on.
absl::StatusOr<TuneResult> Tune(const Space& space, Strategy& strategy, Evaluator& evaluator,
                                const TuneOptions& options);

}  // namespace hone

#endif  // HONE_TUNER_TUNE_H_
