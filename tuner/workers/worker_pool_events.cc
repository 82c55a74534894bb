// The half of WorkerPool that receives from workers, and deals with those that fail.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/tuner/profiler/watchdog.h"
#include "hone/tuner/workers/worker_pool.h"

namespace hone {
namespace {

// Lets a worker report a timeout itself, and covers the pool's own delays.
constexpr absl::Duration kDeadlineGrace = absl::Milliseconds(250);
constexpr absl::Duration kSlowCompile = absl::Seconds(1);

}  // namespace

void WorkerPool::Poll(absl::Duration longest_wait) {
  const absl::Time now = clock_.Now();
  absl::Time deadline = now + std::min(longest_wait, AwakeClock::kReadingInterval);
  std::vector<pollfd> fds;
  for (const Worker& worker : workers_) {
    worker.process->AddPollFds(fds);
    if (worker.paused_since) continue;
    if (!worker.ready) deadline = std::min(deadline, worker.ready_by);
    for (const Assignment& assignment : worker.assignments) {
      deadline = std::min(deadline, assignment.deadline);
    }
  }
  const timespec timeout = absl::ToTimespec(std::max(deadline - now, absl::ZeroDuration()));
  ppoll(fds.data(), fds.size(), &timeout, nullptr);

  NoteConcurrentJobs();
  auto fd = fds.begin();
  for (Worker& worker : workers_) {
    const bool has_news = fd[0].revents != 0 || fd[1].revents != 0;
    fd += 2;
    if (has_news && worker.process) ReceiveFrom(worker);
    if (worker.process && !worker.paused_since) CheckDeadlines(worker);
  }
  workers_.remove_if([](const Worker& worker) { return worker.process == nullptr; });
}

void WorkerPool::NoteConcurrentJobs() {
  const auto busy = [](const Assignment& assignment) { return !assignment.ticket; };
  int64_t in_pool = 0;
  for (const Worker& worker : workers_) in_pool += std::ranges::count_if(worker.assignments, busy);
  const absl::Time now = clock_.Now();
  for (Worker& worker : workers_) {
    if ((on_cpu() ? in_pool : std::ranges::count_if(worker.assignments, busy)) < 2) continue;
    for (Assignment& assignment : worker.assignments) assignment.last_concurrent = now;
  }
}

void WorkerPool::ReceiveFrom(Worker& worker) {
  worker.process->Pump();
  while (worker.process != nullptr) {
    absl::StatusOr<std::optional<message::FromWorker>> received = worker.process->Receive();
    if (!received.ok()) {
      // The worker's program may have been replaced during the run.
      if (absl::IsFailedPrecondition(received.status())) error_ = received.status();
      return HandleExit(worker);
    }
    std::optional<message::FromWorker>& message = *received;
    if (!message) return;
    Handle(worker, *message);
  }
}

void WorkerPool::Handle(Worker& worker, message::FromWorker& message) {
  std::visit(
      [&]<typename Message>(Message& received) {
        if constexpr (std::is_same_v<Message, message::Found>) {
          if (received.device.adapter != device_.adapter) {
            HandleFailedStart(worker, absl::UnavailableError("the device changed during the run"));
          }
        } else if constexpr (std::is_same_v<Message, message::Ready>) {
          worker.ready = true;
        } else if constexpr (std::is_same_v<Message, message::Unusable>) {
          HandleFailedStart(worker, absl::UnavailableError(received.why.message()));
        } else {
          const auto assignment = std::ranges::find(
              worker.assignments, received.job, [](const Assignment& held) { return held.job.id; });
          if (assignment == worker.assignments.end()) return HandleExit(worker);
          if constexpr (std::is_same_v<Message, message::Finished>) {
            Finish(worker, *assignment, received);
          } else {
            Update(*assignment, received);
          }
        }
      },
      message);
}

void WorkerPool::Update(Assignment& assignment, const message::Began& began) {
  if (began.phase == Phase::kFinishing) assignment.has_turn = false;
  assignment.phase = began.phase;
  assignment.phase_began = clock_.Now();
  assignment.allowance = began.allowance;
  if (!assignment.abandoned) assignment.deadline = clock_.Now() + began.allowance + kDeadlineGrace;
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
    return HandleFailedStart(worker, finished.status);
  }
  std::vector<Trial>& trials = finished.outcome.trials;
  // Inputs that verify nothing do the device no harm.
  const bool unusable = finished.outcome.device_is_unusable ||
                        (!finished.status.ok() && !absl::IsOutOfRange(finished.status));
  const auto crashed = std::ranges::find(trials, TrialStatus::kCrashed, &Trial::status);
  const auto transient = std::ranges::find_if(trials, &Trial::transient);
  const bool was_reset = crashed != trials.end() && WatchdogLimit(device_);
  // NOLINTNEXTLINE(bugprone-branch-clone): the two empty branches have different reasons.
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
    // Ruling that out is not worth a second reset.
    HandleFailure(assignment, {.worker_was_used = worker.jobs_given > 1 && !was_reset}, *crashed);
  } else if (transient != trials.end()) {
    HandleFailure(assignment, {.kind = WorkerFailure::Kind::kKilledFromOutside}, *transient);
  } else {
    failed_starts_ = 0;
    history_.Record(assignment.job.request, assignment.job.workload_id, assignment.code,
                    finished.outcome);
    Deliver(assignment.job, std::move(trials));
  }
  const bool has_grown =
      worker.growth.HasGrown(worker.process->OwnBytes(), assignment.job.workload_id, size_.threads);
  worker.assignments.remove_if([&](const Assignment& held) { return &held == &assignment; });
  if (unusable || has_grown) EndWorker(worker);
  // The others may have lost the device too, and their candidates would be blamed for it.
  if (was_reset) std::ranges::for_each(workers_, [this](Worker& other) { EndWorker(other); });
}

void WorkerPool::CheckDeadlines(Worker& worker) {
  const absl::Time now = clock_.Now();
  if (!worker.ready && now >= worker.ready_by) {
    return HandleFailedStart(worker,
                             absl::UnavailableError("the driver hangs while opening the device"));
  }
  for (Assignment& assignment : worker.assignments) {
    assignment.compiles_slowly = assignment.phase == Phase::kCompiling && !assignment.ticket &&
                                 now - assignment.phase_began > kSlowCompile;
    if (now < assignment.deadline) continue;
    if (!assignment.abandoned && worker.process->WasSuspended()) {
      for (Assignment& delayed : worker.assignments) delayed.deadline += delayed.allowance;
      return;
    }
    if (!assignment.abandoned && assignment.phase == Phase::kPreparing) {
      return HandleFailedStart(worker,
                               absl::UnavailableError("the driver hangs while making buffers"));
    }
    // Other jobs can explain the timeout only if they ran during much of its time.
    const bool had_concurrent_jobs = !(assignment.has_turn && assignment.exclusive) &&
                                     now - assignment.last_concurrent < assignment.allowance / 2;
    HandleFailure(
        assignment,
        {.kind = WorkerFailure::Kind::kTimeout, .had_concurrent_jobs = had_concurrent_jobs},
        {.status = TrialStatus::kTimedOut,
         .reason =
             absl::StrCat(assignment.phase == Phase::kCompiling ? "the compiler" : "it",
                          " did not finish within ", absl::FormatDuration(assignment.allowance)),
         .timeout_s = absl::ToDoubleSeconds(assignment.allowance)});
    return EndWorker(worker);
  }
}

void WorkerPool::HandleExit(Worker& worker) {
  const WorkerProcess::Exit ending = worker.process->Reap();
  const bool only_preparing = std::ranges::all_of(
      worker.assignments, [](const Assignment& held) { return held.phase == Phase::kPreparing; });
  if (!worker.ready || (only_preparing && worker.jobs_given == std::ssize(worker.assignments))) {
    return HandleFailedStart(worker, absl::UnavailableError(ending.description));
  }
  const WorkerFailure worker_failure = {.kind = ending.from_outside
                                                    ? WorkerFailure::Kind::kKilledFromOutside
                                                    : WorkerFailure::Kind::kCrash,
                                        .had_concurrent_jobs = worker.assignments.size() > 1,
                                        .worker_was_used = worker.jobs_given > 1};
  for (Assignment& assignment : worker.assignments) {
    HandleFailure(assignment, worker_failure,
                  {.status = TrialStatus::kCrashed, .reason = ending.description});
  }
  EndWorker(worker);
}

void WorkerPool::HandleFailure(Assignment& assignment, const WorkerFailure& worker_failure,
                               Trial failure) {
  if (std::exchange(assignment.abandoned, true) || SplitVerification(assignment.job)) return;
  Job job = assignment.job;
  const Blame blame = AssignBlame(worker_failure, job.isolation);
  if (blame == Blame::kRetry) return Requeue(std::move(job));
  if (assignment.phase == Phase::kReference) {
    error_ = absl::FailedPreconditionError("the reference failed: " + failure.reason);
    return;
  }
  failure.transient = blame == Blame::kTransient;
  Deliver(job, FailAll(job.request, failure));
}

// Its jobs that have not been blamed run again.
void WorkerPool::EndWorker(Worker& worker) {
  worker.process.reset();
  worker.ready = false;
  for (Assignment& assignment : std::exchange(worker.assignments, {})) {
    if (!assignment.abandoned) Requeue(std::move(assignment.job));
  }
}

// For a worker that cannot be set up. The device probably has no room for so many.
void WorkerPool::HandleFailedStart(Worker& worker, const absl::Status& why) {
  EndWorker(worker);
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
  // The jobs that wait for the leading one give up their workers, or it might find none free.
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
