#include "hone/tuner/search/await.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::StatusOr<std::vector<Trial>> Await(Evaluator& evaluator, std::vector<Request> requests,
                                         const TuneOptions& options) {
  std::vector<std::vector<Trial>> answers(requests.size());
  for (size_t submitted = 0, ended = 0; ended < requests.size();) {
    if (options.interrupted()) {
      evaluator.Cancel();
      return absl::CancelledError("interrupted");
    }
    while (submitted < requests.size() && std::cmp_less(submitted - ended, evaluator.capacity())) {
      requests[submitted].id = submitted;
      HONE_RETURN_IF_ERROR(evaluator.Submit(std::move(requests[submitted++])));
    }
    HONE_ASSIGN_OR_RETURN(std::optional<Answer> answer,
                          evaluator.Next(absl::Now() + kPollInterval));
    if (!answer) continue;
    ++ended;
    answers[answer->id] = std::move(answer->trials);
  }
  std::vector<Trial> all;
  for (std::vector<Trial>& trials : answers) std::ranges::move(trials, std::back_inserter(all));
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
