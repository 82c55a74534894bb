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
#include "hone/tuner/tune_result.h"  // IWYU pragma: export

namespace hone {

// Searches `space`. Touches no driver. A bad candidate is a trial with a status; an error means
// that the run could not go on.
absl::StatusOr<TuneResult> Tune(const Space& space, Strategy& strategy, Evaluator& evaluator,
                                const TuneOptions& options);

}  // namespace hone

#endif  // HONE_TUNER_TUNE_H_
