#ifndef HONE_BENCH_CLUSTER_SLEEPING_EVALUATOR_H_
#define HONE_BENCH_CLUSTER_SLEEPING_EVALUATOR_H_

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "hone/tuner/evaluator.h"

namespace hone {

struct RecordedTrial {
  TrialStatus status = TrialStatus::kOk;
  double time_ms = 0;
  absl::Duration wait;
};
using RecordedTrials = std::map<std::string, RecordedTrial>;  // By their configurations' text.

// Stands in for a device: answers from a recording, one request after another, each after its wait.
class SleepingEvaluator : public Evaluator {
 public:
  explicit SleepingEvaluator(RecordedTrials by_config) : by_config_(std::move(by_config)) {}

  int capacity() const override { return 1; }

  absl::Status Submit(Request request) override {
    Pending pending = {answers_.empty() ? absl::Now() : answers_.back().due, {request.id}};
    for (Bindings& config : request.configs) {
      const auto found = by_config_.find(ToString(config));
      if (found == by_config_.end()) {
        return absl::NotFoundError("the recording has no trial of " + ToString(config));
      }
      const auto& [status, time_ms, wait] = found->second;
      pending.due += wait;
      pending.answer.trials.push_back(
          {.config = std::move(config), .status = status, .time_ms = time_ms});
    }
    answers_.push_back(std::move(pending));
    return absl::OkStatus();
  }

  absl::StatusOr<std::optional<Answer>> Next(absl::Time deadline) override {
    const absl::Time due = answers_.empty() ? absl::InfiniteFuture() : answers_.front().due;
    absl::SleepFor(std::min(due, deadline) - absl::Now());
    if (due > deadline) return std::nullopt;
    Answer answer = std::move(answers_.front().answer);
    answers_.pop_front();
    return answer;
  }

  void Cancel() override { answers_.clear(); }

 private:
  struct Pending {
    absl::Time due;
    Answer answer;
  };

  const RecordedTrials by_config_;
  std::deque<Pending> answers_;
};

}  // namespace hone

#endif  // HONE_BENCH_CLUSTER_SLEEPING_EVALUATOR_H_
