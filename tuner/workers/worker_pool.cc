#include "hone/tuner/workers/worker_pool.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "hone/tuner/verify/shared_blobs.h"
#include "hone/tuner/workers/worker_main.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr absl::Duration kOpenTimeout = absl::Minutes(2);
// An abandoned job usually ends soon, and that is cheaper than opening the device again.
constexpr absl::Duration kAbandonedGrace = absl::Seconds(2);

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerPool>> WorkerPool::Create(const std::string& selector,
                                                               const std::vector<Api>& apis,
                                                               int seat) {
  if (!CanStartWorkers()) {
    return absl::FailedPreconditionError(
        "to tune in worker processes, call hone::ServeIfWorker first in main()");
  }
  HONE_ASSIGN_OR_RETURN(FileDescriptor blobs, SharedBlobs::CreateFile());
  std::unique_ptr<WorkerPool> pool(new WorkerPool(std::move(blobs), {selector, apis, seat}));
  while (!pool->found_) {
    HONE_RETURN_IF_ERROR(pool->error_);
    if (pool->workers_.empty()) HONE_RETURN_IF_ERROR(pool->Spawn());
    pool->Listen(absl::InfiniteFuture());
  }
  const DeviceInfo& device = pool->device_;
  pool->open_.selector = absl::StrCat(ApiName(device.adapter.api), ":", device.index);

  return pool;
}

WorkerPool::~WorkerPool() {
  // All at once, since a driver takes a while to clean up after each.
  for (const Worker& worker : workers_) {
    if (worker.process) worker.process->Signal(SIGKILL);
  }
}

void WorkerPool::Prepare(const Problem& problem, ProfilerOptions options, PoolSize size) {
  size_ = size;
  options.overlap_checks = on_cpu() && size.processes > 1 && size.threads == 1;
  options.may_keep_busy = size.processes == 1;
  setup_ = message::Encode(message::Setup{problem, options, size.threads});
  for (Worker& worker : workers_) worker.process->channel().Send(setup_);
}

int WorkerPool::capacity() const {
  // Only workers that are ready count, so that each proposal is made as late as it can be.
  const auto ready = std::ranges::count_if(workers_, &Worker::ready);
  return std::max(1, static_cast<int>(ready) * size_.threads);
}

absl::Status WorkerPool::Submit(Request request) {
  for (const uint64_t ended : workload_ids_.TakeEnded()) {
    history_.Forget(ended);
    SharedBlobs::Release(blobs_, ended);
  }
  sweeping_ = request.kind == Request::Kind::kMeasure;
  Job job = {.id = next_number_++, .workload_id = workload_ids_.Of(request.workload)};
  answers_.Expect(request);
  job.request = std::move(request);
  queue_.push_back(std::move(job));
  Schedule();
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Answer>> WorkerPool::Next(absl::Time deadline) {
  answers_.ReleaseFollowers();
  const int first_capacity = capacity();
  // Listening comes first even when results wait, or the device would idle until they were taken.
  absl::Time until = absl::InfinitePast();
  while (true) {
    Listen(until);
    Schedule();
    if (!error_.ok()) {
      Cancel();
      return std::exchange(error_, absl::OkStatus());
    }
    if (answers_.CanPop()) return answers_.Pop();
    if (capacity() > first_capacity || absl::Now() >= deadline) return std::nullopt;
    until = deadline;
  }
}

void WorkerPool::Cancel() {
  queue_.clear();
  answers_.Clear();
  split_answers_.clear();
  for (Worker& worker : workers_) {
    for (Assignment& assignment : worker.assignments) Abandon(assignment);
  }
}

void WorkerPool::Abandon(Assignment& assignment) {
  if (assignment.abandoned) return;
  assignment.abandoned = true;
  assignment.deadline = absl::Now() + kAbandonedGrace;
}

absl::Status WorkerPool::Spawn() {
  HONE_ASSIGN_OR_RETURN(std::unique_ptr<WorkerProcess> process, WorkerProcess::Spawn(blobs_));
  process->channel().Send(message::Encode(open_));
  if (!setup_.empty()) process->channel().Send(setup_);
  workers_.push_back({.process = std::move(process), .ready_by = absl::Now() + kOpenTimeout});
  return absl::OkStatus();
}

void WorkerPool::Schedule() {
  if (!error_.ok()) return;
  AssignJobs();
  GrantTurns();
  workers_.remove_if([](const Worker& worker) { return worker.process == nullptr; });
  while (std::ssize(workers_) < (sweeping_ ? size_.processes : 1)) {
    const absl::Status spawned = Spawn();
    if (spawned.ok()) continue;
    if (workers_.empty()) error_ = spawned;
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
    // Others may pass a job that waits for a worker to start, but not one that waits for quiet.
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

  const bool solitary = job.isolation.alone || job.isolation.fresh;
  Worker* chosen = nullptr;
  Worker* idle = nullptr;
  bool any_starting = false;
  for (Worker& worker : workers_) {
    any_starting |= !worker.ready;
    if (!worker.ready || std::ssize(worker.assignments) >= (solitary ? 1 : size_.threads) ||
        std::ranges::any_of(worker.assignments, isolated)) {
      continue;
    }
    idle = &worker;
    if (chosen == nullptr && (!job.isolation.fresh || worker.jobs_given == 0)) chosen = &worker;
  }
  // Its replacement will be fresh.
  if (chosen == nullptr && idle != nullptr && !any_starting) Retire(*idle);
  if (chosen != nullptr && wants_quiet) {
    for (Worker& worker : workers_) {
      if (worker.process && !worker.ready) Retire(worker);  // Opening a device disturbs it.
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
  worker.process->channel().Send(message::Encode(std::move(message)));
  ++worker.jobs_given;
  // The worker sets its own deadlines, once it has shown that it is listening.
  worker.assignments.push_back({.job = std::move(job),
                                .phase = Phase::kPreparing,
                                .allowance = kOpenTimeout,
                                .deadline = absl::Now() + kOpenTimeout});
}

void WorkerPool::GrantTurns() {
  const Worker* timing = nullptr;
  std::vector<std::pair<Worker*, Assignment*>> line;
  for (Worker& worker : workers_) {
    for (Assignment& assignment : worker.assignments) {
      if (assignment.has_turn && assignment.exclusive) timing = &worker;
      if (assignment.ticket) line.emplace_back(&worker, &assignment);
    }
  }
  std::ranges::sort(line, {}, [](const auto& waiting) { return waiting.second->ticket; });

  std::vector<std::pair<Worker*, message::Grant>> grants;
  for (const auto& [worker, assignment] : line) {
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
      assignment->deadline = absl::Now() + kOpenTimeout;
      turn = history_.NextTurn(job.request, job.workload_id);
    }
    assignment->ticket.reset();
    grants.emplace_back(worker, message::Grant{job.id, turn});
  }
  if (on_cpu()) PauseAllBut(timing);
  for (const auto& [worker, grant] : grants)
    worker->process->channel().Send(message::Encode(grant));
}

// On a CPU driver, compilers would take the cores from the kernel that is being timed.
void WorkerPool::PauseAllBut(const Worker* timing) {
  const absl::Time now = absl::Now();
  for (Worker& worker : workers_) {
    // One that has not answered yet might not die with this process.
    const bool pause = timing != nullptr && &worker != timing && worker.answered;
    if (worker.process == nullptr || pause == worker.paused_since.has_value()) continue;
    worker.process->Signal(pause ? SIGSTOP : SIGCONT);
    if (pause) {
      worker.paused_since = now;
      continue;
    }
    const absl::Duration paused = now - *std::exchange(worker.paused_since, std::nullopt);
    worker.ready_by += paused;
    for (Assignment& assignment : worker.assignments) assignment.deadline += paused;
  }
}

}  // namespace hone
