#include "hone/tuner/workers/worker_pool.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "absl/time/clock.h"
#include "hone/tuner/profiler/watchdog.h"
#include "hone/tuner/verify/shared_blobs.h"

namespace hone {
namespace {

// An abandoned job usually ends soon, and that is cheaper than opening the device again.
constexpr absl::Duration kAbandonedGrace = absl::Seconds(2);

}  // namespace

WorkerPool::WorkerPool(FirstWorker first, WorkerSetup setup)
    : program_(std::move(first.program)),
      blobs_(std::move(first.blobs)),
      device_(std::move(first.device)),
      size_(setup.size) {
  setup.profiler.overlap_checks = on_cpu() && size_.processes > 1 && size_.threads == 1;
  setup.profiler.may_keep_busy = size_.processes == 1;
  setup_ = message::Encode(std::move(setup));
  AddWorker(std::move(first.process));
}

WorkerPool::~WorkerPool() {
  // All at once, since a driver takes a while to clean up after each.
  for (const Worker& worker : workers_) {
    if (worker.process) worker.process->Signal(SIGKILL);
  }
}

int WorkerPool::capacity() const {
  // Only workers that are ready count, so that each proposal is made as late as it can be.
  int jobs = 0;
  for (const Worker& worker : workers_) jobs += worker.ready ? MostJobs(worker) : 0;
  return std::max(1, jobs);
}

// Otherwise the slowest compiles would soon have every thread, and quick ones would wait for them.
int WorkerPool::MostJobs(const Worker& worker) const {
  const auto slow = std::ranges::count_if(worker.assignments, &Assignment::compiles_slowly);
  return size_.threads + std::min(static_cast<int>(slow), SpareThreads(device_, size_));
}

absl::Status WorkerPool::Submit(Request request) {
  for (const uint64_t ended : workload_ids_.TakeEnded()) {
    history_.Forget(ended);
    SharedBlobs::Release(blobs_, ended);
  }
  wants_all_workers_ = request.kind == Request::Kind::kMeasure;
  Job job = {.id = next_number_++, .workload_id = workload_ids_.Of(request.workload)};
  answers_.Expect(request);
  job.request = std::move(request);
  // After a reset, finding out which configuration caused it would take another.
  if (!WatchdogLimit(device_) || !SplitVerification(job)) queue_.push_back(std::move(job));
  Schedule();
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Answer>> WorkerPool::Next(absl::Time deadline) {
  answers_.ReleaseFollowers();
  const int first_capacity = capacity();
  // Polling comes first even when results wait, or the device would idle until they were taken.
  absl::Duration longest_wait;
  while (true) {
    Poll(longest_wait);
    Schedule();
    if (!error_.ok()) {
      Cancel();
      return std::exchange(error_, absl::OkStatus());
    }
    if (answers_.CanPop()) return answers_.Pop();
    longest_wait = deadline - absl::Now();
    if (capacity() > first_capacity || longest_wait <= absl::ZeroDuration()) return std::nullopt;
  }
}

void WorkerPool::Cancel() {
  queue_.clear();
  answers_.Clear();
  split_answers_.clear();
  for (Worker& worker : workers_) {
    for (Assignment& assignment : worker.assignments) {
      Abandon(assignment);
      worker.process->Send(message::Encode(message::Interrupt{assignment.job.id}));
    }
  }
}

void WorkerPool::Abandon(Assignment& assignment) {
  if (assignment.abandoned) return;
  assignment.abandoned = true;
  assignment.deadline = clock_.Now() + kAbandonedGrace;
}

void WorkerPool::AddWorker(std::unique_ptr<WorkerProcess> process) {
  process->Send(setup_);
  workers_.push_back({.process = std::move(process), .ready_by = clock_.Now() + kOpenTimeout});
}

void WorkerPool::Schedule() {
  if (!error_.ok()) return;
  AssignJobs();
  GrantTurns();
  workers_.remove_if([](const Worker& worker) { return worker.process == nullptr; });
  while (std::ssize(workers_) < (wants_all_workers_ ? size_.processes : 1)) {
    auto spawned = WorkerProcess::Spawn(program_, blobs_, {.same_as = device_});
    if (spawned.ok()) {
      AddWorker(*std::move(spawned));
      continue;
    }
    if (workers_.empty()) error_ = spawned.status();
    size_.processes = std::max(1, static_cast<int>(workers_.size()));
    break;
  }
}

void WorkerPool::AssignJobs() {
  for (auto job = queue_.begin(); job != queue_.end();) {
    if (Worker* worker = ChooseWorker(*job)) {
      Assign(std::move(*job), *worker);
      job = queue_.erase(job);
      continue;
    }
    // Others may pass a job that waits for a worker to start, but not one that waits to run
    // alone.
    if (job->isolation.alone || !job->isolation.fresh || answers_.Leads(job->request)) break;
    ++job;
  }
}

WorkerPool::Worker* WorkerPool::ChooseWorker(const Job& job) {
  const auto isolated = [](const Assignment& assignment) {
    return assignment.job.isolation.alone || assignment.job.isolation.fresh;
  };
  const bool wants_quiet = job.request.kind == Request::Kind::kCompare;
  for (const Worker& worker : workers_) {
    for (const Assignment& other : worker.assignments) {
      if (wants_quiet || (on_cpu() && (job.isolation.alone || other.job.isolation.alone))) {
        return nullptr;
      }
    }
  }

  const bool needs_own_worker = job.isolation.alone || job.isolation.fresh;
  Worker* chosen = nullptr;
  Worker* idle = nullptr;
  bool any_starting = false;
  for (Worker& worker : workers_) {
    any_starting |= !worker.ready;
    if (!worker.ready ||
        std::ssize(worker.assignments) >= (needs_own_worker ? 1 : MostJobs(worker)) ||
        std::ranges::any_of(worker.assignments, isolated)) {
      continue;
    }
    idle = &worker;
    if (chosen == nullptr && (!job.isolation.fresh || worker.jobs_given == 0)) chosen = &worker;
  }
  // The job waits for a fresh worker, so an idle one is replaced.
  if (chosen == nullptr && idle != nullptr && !any_starting) EndWorker(*idle);
  if (chosen != nullptr && wants_quiet) {
    for (Worker& worker : workers_) {
      if (worker.process && !worker.ready) EndWorker(worker);  // Opening a device disturbs it.
    }
  }
  return chosen;
}

void WorkerPool::Assign(Job job, Worker& worker) {
  message::Job message = {job.id, job.workload_id, job.request};
  if (std::exchange(worker.workload_id, job.workload_id) == job.workload_id) {
    message.request.workload = nullptr;
  }
  if (worker.assignments.empty()) worker.process->ForgetOutput();
  worker.process->Send(message::Encode(std::move(message)));
  ++worker.jobs_given;
  // This deadline lasts until the worker announces the job's first phase.
  worker.assignments.push_back({.job = std::move(job),
                                .phase = Phase::kPreparing,
                                .allowance = kOpenTimeout,
                                .deadline = clock_.Now() + kOpenTimeout});
}

void WorkerPool::GrantTurns() {
  const Worker* timing = nullptr;
  std::vector<std::pair<Worker*, Assignment*>> waiting_jobs;
  for (Worker& worker : workers_) {
    for (Assignment& assignment : worker.assignments) {
      if (assignment.has_turn && assignment.exclusive) timing = &worker;
      if (assignment.ticket) waiting_jobs.emplace_back(&worker, &assignment);
    }
  }
  std::ranges::sort(waiting_jobs, {}, [](const auto& waiting) { return waiting.second->ticket; });

  std::vector<std::pair<Worker*, message::Grant>> grants;
  for (const auto& [worker, assignment] : waiting_jobs) {
    const Job& job = assignment->job;
    if (!assignment->abandoned) {
      if (!answers_.MayRun(job.request)) continue;
      if (auto twin = history_.FindTwin(job.request, job.workload_id, assignment->code)) {
        Deliver(job, {*std::move(twin)});
        Abandon(*assignment);
      }
    }
    Turn turn = {.cancelled = true};
    if (!assignment->abandoned) {
      if (timing != nullptr) continue;
      if (assignment->exclusive) timing = worker;
      assignment->has_turn = true;
      assignment->deadline = clock_.Now() + kOpenTimeout;
      turn = history_.NextTurn(job.request, job.workload_id);
    }
    assignment->ticket.reset();
    grants.emplace_back(worker, message::Grant{job.id, turn});
  }
  if (CompilingDisturbs(device_)) PauseAllBut(timing);
  for (const auto& [worker, grant] : grants) worker->process->Send(message::Encode(grant));
}

void WorkerPool::PauseAllBut(const Worker* timing) {
  const absl::Time now = clock_.Now();
  for (Worker& worker : workers_) {
    if (worker.process == nullptr) continue;
    // One that has not answered yet might not die with this process.
    const bool pause = timing != nullptr && &worker != timing && worker.process->has_answered();
    if (pause == worker.paused_since.has_value()) continue;
    worker.process->Signal(pause ? SIGSTOP : SIGCONT);
    if (pause) {
      worker.paused_since = now;
      continue;
    }
    worker.process->WasSuspended();  // Forgets this pause, which is made up for here.
    const absl::Duration paused = now - *std::exchange(worker.paused_since, std::nullopt);
    worker.ready_by += paused;
    for (Assignment& assignment : worker.assignments) assignment.deadline += paused;
  }
}

}  // namespace hone
