#include "hone/tuner/evaluators/replay_evaluator.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

namespace hone {

ReplayEvaluator::ReplayEvaluator(Space space, const std::vector<Trial>& trials, int pending)
    : space_(std::move(space)), pending_(pending) {
  recorded_.reserve(trials.size());
  for (const Trial& trial : trials) {
    if (const std::optional<Config> point = space_.Find(trial.config)) recorded_[*point] = &trial;
  }
}

absl::Status ReplayEvaluator::Submit(Request request) {
  Answer answer = {.id = request.id};
  for (const Bindings& config : request.configs) {
    const std::optional<Config> point = space_.Find(config);
    const auto found = point.has_value() ? recorded_.find(*point) : recorded_.end();
    if (found == recorded_.end()) {
      return absl::NotFoundError(absl::StrCat("the recording has no trial of ", ToString(config)));
    }
    answer.trials.emplace_back(*found->second).config = config;
  }
  answers_.Push(std::move(answer));
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Answer>> ReplayEvaluator::Next(absl::Time /*deadline*/) {
  return answers_.Pop();
}

}  // namespace hone
