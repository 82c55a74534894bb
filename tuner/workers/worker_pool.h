#ifndef HONE_TUNER_WORKERS_WORKER_POOL_H_
#define HONE_TUNER_WORKERS_WORKER_POOL_H_

#include <cstdint>
#include <deque>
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
#include "hone/tuner/workers/growth_watch.h"
#include "hone/tuner/workers/messages.h"
#include "hone/tuner/workers/pool_size.h"
#include "hone/tuner/workers/worker_process.h"

namespace hone {

// Evaluates in worker processes, which compile side by side and take turns on one device. Whatever
// a candidate does to its worker, the pool goes on. It lives and is used on one thread, and the
// program must have called ServeIfWorker.
class WorkerPool : public Evaluator {
 public:
  // Starts one worker, and returns as soon as it has found the device, which it goes on to open.
  // This process never starts a driver. `seat` picks among what SelectDevices finds.
  static absl::StatusOr<std::unique_ptr<WorkerPool>> Create(const std::string& selector,
                                                            const std::vector<Api>& apis,
                                                            int seat = 0);
  ~WorkerPool() override;

  const DeviceInfo& device() const { return device_; }
  int devices_selected() const { return devices_selected_; }

  // Once, before any request. The other workers start with the first request.
  void Prepare(const Problem& problem, ProfilerOptions options, PoolSize size);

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
    absl::Time last_rival = absl::InfinitePast();  // When another job last competed with it.
    std::optional<uint64_t> ticket;                // Its place in the line for a turn.
    bool exclusive = false;                        // Of the turn that it wants or has.
    bool has_turn = false;
    bool abandoned = false;  // Nobody wants its result.
    std::string code;
  };

  struct Worker {
    std::unique_ptr<WorkerProcess> process;
    bool answered = false;
    bool ready = false;
    absl::Time ready_by;
    std::optional<absl::Time> paused_since;
    uint64_t workload_id = 0;
    int jobs_given = 0;
    GrowthWatch growth;
    std::list<Assignment> assignments;
  };

  WorkerPool(FileDescriptor blobs, message::Open open)
      : blobs_(std::move(blobs)), open_(std::move(open)) {}

  bool on_cpu() const { return device_.kind == DeviceKind::kCpu; }

  // Giving out work: worker_pool.cc.
  absl::Status Spawn();
  void Schedule();
  void AssignJobs();
  Worker* ChooseWorker(const Job& job);
  void Assign(Job job, Worker& worker);
  void GrantTurns();
  void PauseAllBut(const Worker* timing);
  static void Abandon(Assignment& assignment);

  // Hearing back: worker_pool_events.cc.
  void Listen(absl::Time deadline);
  void Hear(Worker& worker);
  void Handle(Worker& worker, message::FromWorker& message);
  static void Update(Assignment& assignment, const message::Began& began);
  void Update(Assignment& assignment, const message::WantsTurn& wanted);
  void Finish(Worker& worker, Assignment& assignment, message::Finished& finished);
  void CheckDeadlines(Worker& worker);
  void NoteRivals();
  void HandleExit(Worker& worker);
  void Settle(Assignment& assignment, const WorkerFailure& incident, Trial failure);
  void Retire(Worker& worker);
  void LoseWorker(Worker& worker, const absl::Status& why);
  bool SplitVerification(const Job& job);
  void Requeue(Job job);
  void Deliver(const Job& job, std::vector<Trial> trials);

  const FileDescriptor blobs_;
  message::Open open_;
  DeviceInfo device_;
  int devices_selected_ = 1;
  bool found_ = false;
  std::string setup_;
  PoolSize size_;
  bool sweeping_ = false;  // Whether the latest request is worth starting more workers for.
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
