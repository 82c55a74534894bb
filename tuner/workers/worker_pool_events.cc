// The half of WorkerPool that hears from workers, and deals with those that fail.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "hone/tuner/workers/worker_pool.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

constexpr int kMostFailedStarts = 3;
// Lets a worker report a timeout itself, and covers the pool's own delays.
constexpr absl::Duration kDeadlineGrace = absl::Milliseconds(250);

}  // namespace

void WorkerPool::Listen(absl::Time deadline) {
  std::vector<pollfd> fds;
  for (const Worker& worker : workers_) {
    worker.process->AddPollFds(fds);
    if (worker.paused_since) continue;
    if (!worker.ready) deadline = std::min(deadline, worker.ready_by);
    for (const Assignment& assignment : worker.assignments) {
      deadline = std::min(deadline, assignment.deadline);
    }
  }
  const timespec timeout =
      absl::ToTimespec(std::clamp(deadline - absl::Now(), absl::ZeroDuration(), absl::Minutes(1)));
  ppoll(fds.data(), fds.size(), &timeout, nullptr);

  NoteRivals();
  auto fd = fds.begin();
  for (Worker& worker : workers_) {
    const bool spoke = fd[0].revents != 0 || fd[1].revents != 0;
    fd += 2;
    if (spoke) Hear(worker);
    if (worker.process && !worker.paused_since) CheckDeadlines(worker);
  }
  workers_.remove_if([](const Worker& worker) { return worker.process == nullptr; });
}

void WorkerPool::NoteRivals() {
  const auto busy = [](const Assignment& assignment) { return !assignment.ticket; };
  int64_t in_pool = 0;
  for (const Worker& worker : workers_) in_pool += std::ranges::count_if(worker.assignments, busy);
  const absl::Time now = absl::Now();
  for (Worker& worker : workers_) {
    if ((on_cpu() ? in_pool : std::ranges::count_if(worker.assignments, busy)) < 2) continue;
    for (Assignment& assignment : worker.assignments) assignment.last_rival = now;
  }
}

void WorkerPool::Hear(Worker& worker) {
  worker.process->Pump();
  while (worker.process != nullptr) {
    const std::optional<std::string> bytes = worker.process->channel().Receive();
    if (!bytes && !worker.process->channel().closed()) return;
    if (message::FromWorker message; bytes && message::Decode(*bytes, message)) {
      Handle(worker, message);
    } else {
      HandleExit(worker);
    }
  }
}

void WorkerPool::Handle(Worker& worker, message::FromWorker& message) {
  worker.answered = true;
  std::visit(
      [&]<typename Message>(Message& said) {
        if constexpr (std::is_same_v<Message, message::Found>) {
          if (!std::exchange(found_, true)) {
            device_ = said.device;
            devices_selected_ = said.devices_selected;
          }
          if (said.device.adapter != device_.adapter) {
            LoseWorker(worker, absl::UnavailableError("the device changed during the run"));
          }
        } else if constexpr (std::is_same_v<Message, message::Ready>) {
          worker.ready = true;
        } else if constexpr (std::is_same_v<Message, message::Unusable>) {
          if (!found_ && IsBadInput(said.why)) error_ = said.why;
          LoseWorker(worker, absl::UnavailableError(said.why.message()));
        } else {
          const auto assignment = std::ranges::find(
              worker.assignments, said.job, [](const Assignment& held) { return held.job.id; });
          if (assignment == worker.assignments.end()) return HandleExit(worker);
          if constexpr (std::is_same_v<Message, message::Finished>) {
            Finish(worker, *assignment, said);
          } else {
            Update(*assignment, said);
          }
        }
      },
      message);
}

void WorkerPool::Update(Assignment& assignment, const message::Began& began) {
  if (began.phase == Phase::kFinishing) assignment.has_turn = false;
  assignment.phase = began.phase;
  assignment.allowance = began.allowance;
  if (!assignment.abandoned) assignment.deadline = absl::Now() + began.allowance + kDeadlineGrace;
}

void WorkerPool::Update(Assignment& assignment, const message::WantsTurn& wanted) {
  assignment.ticket = next_number_++;
  assignment.exclusive = wanted.exclusive;
  assignment.has_turn = false;
  if (!wanted.code.empty()) assignment.code = wanted.code;
  if (!assignment.abandoned) assignment.deadline = absl::InfiniteFuture();
}

void WorkerPool::Finish(Worker& worker, Assignment& assignment, message::Finished& finished) {
  if (absl::IsResourceExhausted(finished.status) || absl::IsUnavailable(finished.status)) {
    return LoseWorker(worker, finished.status);
  }
  std::vector<Trial>& trials = finished.outcome.trials;
  // Inputs that verify nothing do the device no harm.
  const bool unusable = finished.outcome.device_is_unusable ||
                        (!finished.status.ok() && !absl::IsOutOfRange(finished.status));
  const auto crashed = std::ranges::find(trials, TrialStatus::kCrashed, &Trial::status);
  const auto transient = std::ranges::find_if(trials, &Trial::transient);
  if (assignment.abandoned) {
    // Nobody is waiting for it.
  } else if (!finished.status.ok()) {
    error_ = finished.status;
  } else if (trials.size() != assignment.job.request.configs.size()) {
    return HandleExit(worker);
  } else if (unusable && SplitVerification(assignment.job)) {
    // Its configurations run again, one by one.
  } else if (crashed != trials.end()) {
    // Only its own launch was on the device, but an earlier one may have damaged that.
    Settle(assignment, {.worker_was_used = worker.jobs_given > 1}, *crashed);
  } else if (transient != trials.end()) {
    Settle(assignment, {.kind = WorkerFailure::Kind::kKilledFromOutside}, *transient);
  } else {
    failed_starts_ = 0;
    history_.Record(assignment.job.request, assignment.job.workload_id, assignment.code,
                    finished.outcome);
    Deliver(assignment.job, std::move(trials));
  }
  const bool has_grown =
      worker.growth.HasGrown(worker.process->OwnBytes(), assignment.job.workload_id, size_.threads);
  worker.assignments.remove_if([&](const Assignment& held) { return &held == &assignment; });
  if (unusable || has_grown) Retire(worker);
}

void WorkerPool::CheckDeadlines(Worker& worker) {
  const absl::Time now = absl::Now();
  if (!worker.ready && now >= worker.ready_by) {
    return LoseWorker(worker, absl::UnavailableError("the driver hangs while opening the device"));
  }
  for (Assignment& assignment : worker.assignments) {
    if (now < assignment.deadline) continue;
    if (!assignment.abandoned && assignment.phase == Phase::kPreparing) {
      return LoseWorker(worker, absl::UnavailableError("the driver hangs while making buffers"));
    }
    // Rivals excuse it only if they were there for much of its time.
    const bool had_rivals = !(assignment.has_turn && assignment.exclusive) &&
                            now - assignment.last_rival < assignment.allowance / 2;
    Settle(assignment, {.kind = WorkerFailure::Kind::kTimeout, .had_rivals = had_rivals},
           {.status = TrialStatus::kTimedOut,
            .reason =
                absl::StrCat(assignment.phase == Phase::kCompiling ? "the compiler" : "it",
                             " did not finish within ", absl::FormatDuration(assignment.allowance)),
            .timeout_s = absl::ToDoubleSeconds(assignment.allowance)});
    return Retire(worker);
  }
}

void WorkerPool::HandleExit(Worker& worker) {
  const WorkerProcess::Death death = worker.process->Reap();
  const bool only_preparing = std::ranges::all_of(
      worker.assignments, [](const Assignment& held) { return held.phase == Phase::kPreparing; });
  if (!worker.ready || (only_preparing && worker.jobs_given == std::ssize(worker.assignments))) {
    return LoseWorker(worker, absl::UnavailableError(death.description));
  }
  const WorkerFailure incident = {.kind = death.from_outside
                                              ? WorkerFailure::Kind::kKilledFromOutside
                                              : WorkerFailure::Kind::kCrash,
                                  .had_rivals = worker.assignments.size() > 1,
                                  .worker_was_used = worker.jobs_given > 1};
  for (Assignment& assignment : worker.assignments) {
    Settle(assignment, incident, {.status = TrialStatus::kCrashed, .reason = death.description});
  }
  Retire(worker);
}

void WorkerPool::Settle(Assignment& assignment, const WorkerFailure& incident, Trial failure) {
  if (std::exchange(assignment.abandoned, true) || SplitVerification(assignment.job)) return;
  Job job = assignment.job;
  const Blame blame = AssignBlame(incident, job.isolation);
  if (blame == Blame::kRetry) return Requeue(std::move(job));
  if (assignment.phase == Phase::kReference) {
    error_ = absl::FailedPreconditionError("the reference failed: " + failure.reason);
    return;
  }
  failure.transient = blame == Blame::kUnlucky;
  Deliver(job, FailAll(job.request, failure));
}

// Its jobs that are not settled did no wrong, and run again.
void WorkerPool::Retire(Worker& worker) {
  worker.process.reset();
  worker.ready = false;
  for (Assignment& assignment : std::exchange(worker.assignments, {})) {
    if (!assignment.abandoned) Requeue(std::move(assignment.job));
  }
}

// For a worker that cannot be set up. The device probably has no room for so many.
void WorkerPool::LoseWorker(Worker& worker, const absl::Status& why) {
  Retire(worker);
  if (size_.processes > 1) {
    --size_.processes;
  } else if (++failed_starts_ >= kMostFailedStarts) {
    failed_starts_ = 0;
    error_.Update(why);
  }
}

// A crash or a hang ends a whole job. So that each configuration of a verification still gets its
// own status, each then becomes a job of its own. Returns false for any other job.
bool WorkerPool::SplitVerification(const Job& job) {
  const size_t count = job.request.configs.size();
  if (job.request.kind != Request::Kind::kVerify || count == 1) return false;
  split_answers_[job.request.id] = {std::vector<Trial>(count), count};
  for (size_t index = count; index-- > 0;) {
    Job part = {.workload_id = job.workload_id, .request = job.request, .part = index};
    part.request.configs = {job.request.configs[index]};
    Requeue(std::move(part));
  }
  return true;
}

void WorkerPool::Requeue(Job job) {
  job.id = next_number_++;
  const auto follows = [this](const Job& other) { return !answers_.Leads(other.request); };
  if (follows(job)) {
    queue_.insert(std::ranges::find_if(queue_, follows), std::move(job));
    return;
  }
  queue_.push_front(std::move(job));
  // Those that wait for it would keep it from the workers that they hold.
  for (Worker& worker : workers_) {
    for (Assignment& assignment : worker.assignments) {
      if (assignment.abandoned || !follows(assignment.job)) continue;
      Abandon(assignment);
      Requeue(assignment.job);
    }
  }
}

void WorkerPool::Deliver(const Job& job, std::vector<Trial> trials) {
  const uint64_t id = job.request.id;
  if (!job.part) return answers_.Push({id, std::move(trials)});
  SplitAnswer& whole = split_answers_.at(id);
  whole.trials[*job.part] = std::move(trials.front());
  if (--whole.missing > 0) return;
  answers_.Push({id, std::move(split_answers_.extract(id).mapped().trials)});
}

}  // namespace hone
