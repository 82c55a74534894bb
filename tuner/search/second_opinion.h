#ifndef HONE_TUNER_SEARCH_SECOND_OPINION_H_
#define HONE_TUNER_SEARCH_SECOND_OPINION_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/space/space.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/search/trial_log.h"
#include "hone/tuner/tune_options.h"

// When the default is the reference, a wrong output may be the default's. These ask an idle
// evaluator who agrees with whom.

namespace hone {

// Whether some configuration that differs from the reference in one parameter agrees with it.
absl::StatusOr<bool> ANeighbourAgrees(const Space& space,
                                      const std::shared_ptr<const Workload>& workload,
                                      Evaluator& evaluator, const TuneOptions& options);

// Of the configurations whose output differs from the default's, this many are compared.
inline constexpr size_t kMismatchesCompared = 6;

// Those of `configs` that give one and the same output, if they are at least two and most of them.
// Otherwise none. With `audits`, they must agree on all that an audit tries.
absl::StatusOr<std::vector<Bindings>> FindConsensus(const std::vector<Bindings>& configs,
                                                    bool audits, Evaluator& evaluator,
                                                    const TrialLog& log,
                                                    const TuneOptions& options);

// Whether the default is the reference, and has failed since it was made that.
bool ReferenceHasFallen(const TrialLog& log, const TuneOptions& options);

// Why no winner can be trusted, if that is so: the default is the reference, and either has fallen
// or is contradicted by more configurations that agree with each other than agree with it.
absl::StatusOr<std::optional<std::string>> DoubtAboutDefault(Evaluator& evaluator,
                                                             const TrialLog& log,
                                                             const TuneOptions& options);

inline constexpr std::string_view kReferenceCure =
    "Add a [[reference]] or expected files, or make a configuration that is right the default. If "
    "a "
    "parameter is meant to change the result, list it in `changes_result`.";

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_SECOND_OPINION_H_
