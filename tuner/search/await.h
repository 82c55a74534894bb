#ifndef HONE_TUNER_SEARCH_AWAIT_H_
#define HONE_TUNER_SEARCH_AWAIT_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/tune_options.h"

namespace hone {

// How soon an interruption is noticed.
inline constexpr absl::Duration kPollInterval = absl::Milliseconds(50);

// Runs requests on an idle evaluator, and returns all their trials in the order of the requests,
// whose ids it sets itself. kCancelled if the user interrupts.
absl::StatusOr<std::vector<Trial>> Await(Evaluator& evaluator, std::vector<Request> requests,
                                         const TuneOptions& options);

absl::StatusOr<std::vector<Trial>> AwaitVerification(
    Evaluator& evaluator, const std::vector<Bindings>& configs,
    const std::shared_ptr<const Workload>& workload, const TuneOptions& options);

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_AWAIT_H_
