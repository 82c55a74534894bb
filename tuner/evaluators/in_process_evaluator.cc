#include "hone/tuner/evaluators/in_process_evaluator.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace hone {

class InProcessEvaluator::LocalSupervisor : public Supervisor {
 public:
  LocalSupervisor(InProcessEvaluator& owner, const Request& request, uint64_t workload_id)
      : owner_(owner), request_(request), workload_id_(workload_id) {}

  // Nothing can be stopped from here, so only the device's own timeouts apply.
  void Begin(Phase, absl::Duration) override {}

  Turn WaitForTurn(bool, const std::string& code) override {
    std::unique_lock lock(owner_.mutex_);
    const auto cancelled = [&] { return owner_.cancelling_ || !owner_.unusable_.ok(); };
    owner_.changed_.wait(lock, [&] {
      return cancelled() || (!owner_.device_taken_ && owner_.answers_.MayRun(request_));
    });
    code_ = code;
    twin_ = owner_.history_.FindTwin(request_, workload_id_, code);
    if (cancelled() || twin_) return {.cancelled = true};
    owner_.device_taken_ = has_turn_ = true;
    return owner_.history_.NextTurn(request_, workload_id_);
  }

  // With the owner's lock held.
  absl::StatusOr<std::vector<Trial>> Conclude(absl::StatusOr<Outcome> outcome) {
    if (has_turn_) owner_.device_taken_ = false;
    if (!outcome.ok()) return outcome.status();
    if (twin_) return std::vector{*twin_};
    if (outcome->trials.empty())
      return owner_.unusable_.ok() ? absl::CancelledError() : owner_.unusable_;
    owner_.history_.Record(request_, workload_id_, code_, *outcome);
    for (const Trial& trial : outcome->trials) {
      if (trial.status != TrialStatus::kCrashed && trial.status != TrialStatus::kTimedOut) continue;
      owner_.unusable_.Update(absl::AbortedError(
          absl::StrCat("the device is unusable after ", ToString(trial.config), ": ", trial.reason,
                       "; the next run skips it, and worker processes would have gone on")));
    }
    return std::move(outcome->trials);
  }

 private:
  InProcessEvaluator& owner_;
  const Request& request_;
  const uint64_t workload_id_;
  std::string code_;
  std::optional<Trial> twin_;
  bool has_turn_ = false;
};

InProcessEvaluator::InProcessEvaluator(Device& device, const Problem& problem,
                                       const ProfilerOptions& options, int threads,
                                       std::function<absl::Time()> now)
    : profiler_(device, problem, options, {}, std::move(now)) {
  for (int thread = 0; thread < threads; ++thread) threads_.emplace_back([this] { Work(); });
}

InProcessEvaluator::~InProcessEvaluator() {
  {
    const std::scoped_lock lock(mutex_);
    cancelling_ = closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

absl::Status InProcessEvaluator::Submit(Request request) {
  const std::scoped_lock lock(mutex_);
  answers_.Expect(request);
  queue_.push_back(std::move(request));
  changed_.notify_all();
  return unusable_;
}

absl::StatusOr<std::optional<Answer>> InProcessEvaluator::Next(absl::Time deadline) {
  std::unique_lock lock(mutex_);
  if (answers_.ReleaseFollowers()) changed_.notify_all();
  changed_.wait_until(lock, absl::ToChronoTime(deadline),
                      [&] { return answers_.CanPop() || !error_.ok(); });
  if (answers_.CanPop() || error_.ok()) return answers_.Pop();
  const absl::Status error = error_;
  lock.unlock();
  Cancel();
  return error;
}

void InProcessEvaluator::Cancel() {
  std::unique_lock lock(mutex_);
  queue_.clear();
  cancelling_ = true;
  changed_.notify_all();
  changed_.wait(lock, [&] { return running_ == 0; });
  cancelling_ = false;
  answers_.Clear();
  error_ = absl::OkStatus();
}

void InProcessEvaluator::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (closing_) return;
    const Request request = std::move(queue_.front());
    queue_.pop_front();
    for (const uint64_t ended : workload_ids_.TakeEnded()) history_.Forget(ended);
    const uint64_t workload_id = workload_ids_.Of(request.workload);
    LocalSupervisor supervisor(*this, request, workload_id);
    ++running_;
    absl::StatusOr<Outcome> outcome = Outcome();
    if (unusable_.ok()) {
      lock.unlock();
      outcome = profiler_.Profile(request, workload_id, supervisor);
      lock.lock();
    }
    --running_;
    absl::StatusOr<std::vector<Trial>> trials = supervisor.Conclude(std::move(outcome));
    error_.Update(trials.status());
    if (trials.ok()) answers_.Push({request.id, *std::move(trials)});
    changed_.notify_all();
  }
}

}  // namespace hone
