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
  std::vector<Trial> answer;
  for (const Bindings& config : request.configs) {
    const std::optional<Config> point = space_.Find(config);
    const auto found = point.has_value() ? recorded_.find(*point) : recorded_.end();
    if (found == recorded_.end()) {
      return absl::NotFoundError(absl::StrCat("the recording has no trial of ", ToString(config)));
    }
    answer.emplace_back(*found->second).config = config;
  }
  answers_.push_back(std::move(answer));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Trial>> ReplayEvaluator::Next(absl::Time /*deadline*/) {
  if (answers_.empty()) return std::vector<Trial>();
  std::vector<Trial> answer = std::move(answers_.front());
  answers_.pop_front();
  return answer;
}

}  // namespace hone
