#ifndef HONE_TUNER_EVALUATORS_REPLAY_EVALUATOR_H_
#define HONE_TUNER_EVALUATORS_REPLAY_EVALUATOR_H_

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/cache/trial.h"
#include "hone/space/space.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/evaluators/answer_queue.h"

namespace hone {

// Answers requests from recorded trials, at once and in the order asked.
class ReplayEvaluator : public Evaluator {
 public:
  // `pending` is how many requests it takes before answering one. `trials` must outlive it.
  ReplayEvaluator(Space space, const std::vector<Trial>& trials, int pending);

  int capacity() const override { return pending_; }
  // kNotFound for a configuration that was not recorded.
  absl::Status Submit(Request request) override;
  absl::StatusOr<std::optional<Answer>> Next(absl::Time deadline) override;
  void Cancel() override { answers_.Clear(); }

 private:
  Space space_;
  int pending_;
  absl::flat_hash_map<Config, const Trial*> recorded_;
  AnswerQueue answers_;
};

}  // namespace hone

#endif  // HONE_TUNER_EVALUATORS_REPLAY_EVALUATOR_H_
