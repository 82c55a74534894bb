#ifndef HONE_TUNER_AWAIT_H_
#define HONE_TUNER_AWAIT_H_

#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/tune_options.h"
#include "hone/util/status_macros.h"

namespace hone {

// How soon an interruption is noticed.
inline constexpr absl::Duration kPollInterval = absl::Milliseconds(50);

// Runs one request on an idle evaluator. kCancelled if the user interrupts.
inline absl::StatusOr<std::vector<Trial>> Await(Evaluator& evaluator, Request request,
                                                const TuneOptions& options) {
  HONE_RETURN_IF_ERROR(evaluator.Submit(std::move(request)));
  while (!options.interrupted()) {
    HONE_ASSIGN_OR_RETURN(std::vector<Trial> trials, evaluator.Next(absl::Now() + kPollInterval));
    if (!trials.empty()) return trials;
  }
  evaluator.Cancel();
  return absl::CancelledError("interrupted");
}

inline absl::StatusOr<Trial> AwaitVerification(Evaluator& evaluator, const Bindings& config,
                                               std::shared_ptr<const Workload> workload,
                                               const TuneOptions& options) {
  Request request = {
      .kind = Request::Kind::kVerify, .configs = {config}, .workload = std::move(workload)};
  HONE_ASSIGN_OR_RETURN(std::vector<Trial> trials, Await(evaluator, std::move(request), options));
  return std::move(trials.front());
}

}  // namespace hone

#endif  // HONE_TUNER_AWAIT_H_
