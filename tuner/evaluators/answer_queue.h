#ifndef HONE_TUNER_EVALUATORS_ANSWER_QUEUE_H_
#define HONE_TUNER_EVALUATORS_ANSWER_QUEUE_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "hone/tuner/evaluator.h"

namespace hone {

// An evaluator's answers that its caller has not taken yet. This is also the one place that
// implements Request::leads: the leading request runs first, and its answer comes first.
class AnswerQueue {
 public:
  // To be called for each request that is submitted.
  void Expect(const Request& request) {
    if (!request.leads) return;
    leader_ = request.id;
    state_ = LeaderState::kRunning;
  }

  bool Leads(const Request& request) const { return leader_ == request.id; }
  // Whether the request may use the device. It may always compile.
  bool MayRun(const Request& request) const { return !leader_ || Leads(request); }

  void Push(Answer answer) {
    const bool leads = leader_ == answer.id;
    if (leads) state_ = LeaderState::kAnswered;
    answers_.insert(leads ? answers_.begin() : answers_.end(), std::move(answer));
  }

  // To be called first in Evaluator::Next. Returns whether it has let waiting requests run.
  bool ReleaseFollowers() {
    if (!leader_ || state_ != LeaderState::kTaken) return false;
    leader_.reset();
    return true;
  }

  bool CanPop() const { return !answers_.empty() && (!leader_ || state_ != LeaderState::kRunning); }

  std::optional<Answer> Pop() {
    if (!CanPop()) return std::nullopt;
    state_ = LeaderState::kTaken;
    Answer answer = std::move(answers_.front());
    answers_.pop_front();
    return answer;
  }

  void Clear() { *this = AnswerQueue(); }

 private:
  enum class LeaderState : uint8_t { kRunning, kAnswered, kTaken };

  std::deque<Answer> answers_;
  std::optional<uint64_t> leader_;
  LeaderState state_ = LeaderState::kTaken;
};

}  // namespace hone

#endif  // HONE_TUNER_EVALUATORS_ANSWER_QUEUE_H_
