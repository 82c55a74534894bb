#ifndef HONE_TUNER_SEARCH_SECOND_OPINION_H_
#define HONE_TUNER_SEARCH_SECOND_OPINION_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/space/space.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/tune_options.h"

// When the default is the reference, a wrong output may be the default's. These ask an idle
// evaluator who agrees with whom.

namespace hone {

// Whether some configuration that differs from the reference in one parameter agrees with it.
absl::StatusOr<bool> ANeighbourAgrees(const Space& space,
                                      const std::shared_ptr<const Workload>& workload,
                                      Evaluator& evaluator, const TuneOptions& options);

// Those of `dissenters` that give one and the same output, if they are at least two and most of
// them. Otherwise none.
absl::StatusOr<std::vector<Bindings>> FindConsensus(const std::vector<Bindings>& dissenters,
                                                    Workload workload, Evaluator& evaluator,
                                                    const TuneOptions& options);

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_SECOND_OPINION_H_
