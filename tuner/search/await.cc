#include "hone/tuner/search/await.h"

#include <utility>

#include "absl/time/clock.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::StatusOr<std::vector<Trial>> Await(Evaluator& evaluator, std::vector<Request> requests,
                                         const TuneOptions& options) {
  std::vector<Trial> all;
  for (size_t submitted = 0, ended = 0; ended < requests.size();) {
    if (options.interrupted()) {
      evaluator.Cancel();
      return absl::CancelledError("interrupted");
    }
    while (submitted < requests.size() && std::cmp_less(submitted - ended, evaluator.capacity())) {
      HONE_RETURN_IF_ERROR(evaluator.Submit(std::move(requests[submitted++])));
    }
    HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials,
                          evaluator.Next(absl::Now() + kPollInterval));
    if (!trials.empty()) ++ended;
    all.insert(all.end(), trials.begin(), trials.end());
  }
  return all;
}

absl::StatusOr<std::vector<Trial>> AwaitVerification(
    Evaluator& evaluator, const std::vector<Bindings>& configs,
    const std::shared_ptr<const Workload>& workload, const TuneOptions& options) {
  std::vector<Request> requests;
  requests.reserve(configs.size());
  for (const Bindings& config : configs) {
    requests.push_back({.kind = Request::Kind::kVerify, .configs = {config}, .workload = workload});
  }
  return Await(evaluator, std::move(requests), options);
}

}  // namespace hone
