#ifndef HONE_TUNER_WORKERS_WORKER_POOL_H_
#define HONE_TUNER_WORKERS_WORKER_POOL_H_

#include <cstdint>
#include <deque>
#include <filesystem>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device_info.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/evaluators/answer_queue.h"
#include "hone/tuner/profiler/device_history.h"
#include "hone/tuner/profiler/profiler.h"
#include "hone/tuner/workers/blame.h"
#include "hone/tuner/workers/first_worker.h"
#include "hone/tuner/workers/growth_watch.h"
#include "hone/tuner/workers/messages.h"
#include "hone/tuner/workers/pool_size.h"
#include "hone/tuner/workers/worker_process.h"
#include "hone/util/awake_clock.h"

namespace hone {

// Evaluates in worker processes, which compile side by side and take turns on one device. Whatever
// a candidate does to its worker, the pool goes on. It lives and is used on the thread that started
// its first worker, since workers end with that thread.
class WorkerPool : public Evaluator {
 public:
  // The other workers start with the first request.
  WorkerPool(FirstWorker first, WorkerSetup setup);
  ~WorkerPool() override;

  int capacity() const override;
  absl::Status Submit(Request request) override;
  absl::StatusOr<std::optional<Answer>> Next(absl::Time deadline) override;
  void Cancel() override;

 private:
  struct Job {
    uint64_t id = 0;
    uint64_t workload_id = 0;
    Request request;
    Isolation isolation;
    std::optional<size_t> part;  // If its request was split: which of the configurations it has.
  };

  struct SplitAnswer {
    std::vector<Trial> trials;
    size_t missing = 0;
  };

  // A job in a worker.
  struct Assignment {
    Job job;
    Phase phase = Phase::kCompiling;
    absl::Duration allowance;
    absl::Time deadline = absl::InfiniteFuture();
    absl::Time last_concurrent = absl::InfinitePast();  // When another job last ran beside it.
    absl::Time phase_began;
    bool compiles_slowly = false;
    std::optional<uint64_t> ticket;  // Its place in the queue for a turn.
    bool exclusive = false;          // Of the turn that it wants or has.
    bool has_turn = false;
    bool abandoned = false;  // Nobody wants its result.
    std::string code;
  };

  struct Worker {
    std::unique_ptr<WorkerProcess> process;
    bool ready = false;
    absl::Time ready_by;
    std::optional<absl::Time> paused_since;
    uint64_t workload_id = 0;
    int jobs_given = 0;
    GrowthWatch growth;
    std::list<Assignment> assignments;
  };

  bool on_cpu() const { return device_.kind == DeviceKind::kCpu; }

  // Giving out work: worker_pool.cc.
  void AddWorker(std::unique_ptr<WorkerProcess> process);
  void Schedule();
  void AssignJobs();
  int MostJobs(const Worker& worker) const;
  Worker* ChooseWorker(const Job& job);
  void Assign(Job job, Worker& worker);
  void GrantTurns();
  void PauseAllBut(const Worker* timing);
  void Abandon(Assignment& assignment);

  // Receiving results, and handling failures: worker_pool_events.cc.
  void Poll(absl::Duration longest_wait);
  void ReceiveFrom(Worker& worker);
  void Handle(Worker& worker, message::FromWorker& message);
  void Update(Assignment& assignment, const message::Began& began);
  void Update(Assignment& assignment, const message::WantsTurn& wanted);
  void Finish(Worker& worker, Assignment& assignment, message::Finished& finished);
  void CheckDeadlines(Worker& worker);
  void NoteConcurrentJobs();
  void HandleExit(Worker& worker);
  void HandleFailure(Assignment& assignment, const WorkerFailure& worker_failure, Trial failure);
  void EndWorker(Worker& worker);
  void HandleFailedStart(Worker& worker, const absl::Status& why);
  bool SplitVerification(const Job& job);
  void Requeue(Job job);
  void Deliver(const Job& job, std::vector<Trial> trials);

  const std::filesystem::path program_;
  const FileDescriptor blobs_;
  const DeviceInfo device_;
  std::string setup_;  // Encoded.
  AwakeClock clock_;   // For all deadlines here, so that a suspended job times nothing out.
  PoolSize size_;
  bool wants_all_workers_ =
      false;  // Whether the latest request is worth starting more workers for.
  int failed_starts_ = 0;

  std::list<Worker> workers_;  // One with no process has ended, and is about to be removed.
  std::deque<Job> queue_;
  AnswerQueue answers_;
  std::map<uint64_t, SplitAnswer> split_answers_;  // By their requests' ids.
  absl::Status error_;
  DeviceHistory history_;
  WorkloadIds workload_ids_;
  uint64_t next_number_ = 1;  // For jobs and tickets alike.
};

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_WORKER_POOL_H_
