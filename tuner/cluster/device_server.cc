#include "hone/tuner/cluster/device_server.h"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <variant>

#include "absl/time/clock.h"
#include "hone/tuner/cluster/sleeping_evaluator.h"
#include "hone/tuner/workers/cluster_messages.h"
#include "hone/tuner/workers/pool_size.h"
#include "hone/tuner/workers/worker_pool.h"

namespace hone {
namespace {

constexpr absl::Duration kHeartbeat = absl::Seconds(1);

class DeviceServer {
 public:
  DeviceServer(Link& link, Seat seat) : link_(link), seat_(seat) {}

  void Serve() {
    for (Backoff backoff; !quit_;) {
      if (const std::optional<std::string> bytes = link_.Receive()) {
        message::ToServer order;
        if (!message::Decode(*bytes, order)) return;
        std::visit([this](auto& held) { Obey(held); }, order);
        backoff = {};
      } else if (evaluator_ == nullptr) {
        backoff.Sleep();
      } else if (Work(absl::Now() + backoff.Next())) {
        backoff = {};
      }
    }
  }

 private:
  void Obey(const message::Enlist& enlist) {
    round_ = enlist.round;
    auto pool = WorkerPool::Create(enlist.open.selector, enlist.open.apis, seat_.index);
    if (!pool.ok()) return Send({.status = pool.status()});
    pool_ = *std::move(pool);
    Send({.device = pool_->device(), .crowded = seat_.count > pool_->devices_selected()});
  }

  void Obey(const message::Equip& equip) {
    if (pool_ == nullptr) return;
    DeviceInfo device = pool_->device();
    if (device.adapter != equip.adapter) {
      pool_.reset();
      return Send({.status = absl::UnavailableError("it answered late, with another device")});
    }
    const int devices = pool_->devices_selected();
    device.memory_bytes /= (seat_.count + devices - 1) / devices;
    const PoolDemand demand = {.compilers = equip.compilers.value_or(seat_.compilers),
                               .testbed_bytes = equip.testbed_bytes,
                               .trials = equip.trials};
    pool_->Prepare(equip.problem, equip.options, ChoosePoolSize(device, demand));
    evaluator_ = std::move(pool_);
    Send({});
  }

  void Obey(message::Simulate& simulate) {
    round_ = simulate.round;
    evaluator_ = std::make_unique<SleepingEvaluator>(std::move(simulate.by_config));
    Send({});
  }

  void Obey(message::Job& job) {
    if (evaluator_ == nullptr) return;
    job.request.workload =
        workloads_.try_emplace(job.workload_id, job.request.workload).first->second;
    absl::Status status = evaluator_->Submit(std::move(job.request));
    if (!status.ok()) return Send({.job = job.id, .status = std::move(status)});
    running_.insert(job.id);
  }

  void Obey(message::ForgetWorkload workload) { workloads_.erase(workload.id); }

  void Obey(message::CancelJobs) {
    if (evaluator_ != nullptr) evaluator_->Cancel();
    running_.clear();
  }

  void Obey(message::Dismiss) {
    Obey(message::CancelJobs());
    evaluator_.reset();
    pool_.reset();
    workloads_.clear();
  }

  void Obey(message::Quit) { quit_ = true; }

  // Whether a job ended.
  bool Work(absl::Time deadline) {
    absl::StatusOr<std::optional<Answer>> next = evaluator_->Next(deadline);
    if (!next.ok()) {
      for (const uint64_t job : std::exchange(running_, {})) {
        Send({.job = job, .status = next.status()});
      }
    } else if (std::optional<Answer>& answer = *next) {
      running_.erase(answer->id);
      Send({.job = answer->id, .trials = std::move(answer->trials)});
      return true;
    }
    if (evaluator_->capacity() != told_capacity_ || absl::Now() - last_sent_ >= kHeartbeat)
      Send({});
    return false;
  }

  void Send(message::Report report) {
    report.round = round_;
    report.capacity = told_capacity_ = evaluator_ == nullptr ? 0 : evaluator_->capacity();
    link_.Send(message::Encode(std::move(report)));
    last_sent_ = absl::Now();
  }

  Link& link_;
  const Seat seat_;
  bool quit_ = false;
  uint64_t round_ = 0;
  std::unique_ptr<WorkerPool> pool_;  // Until it is equipped, and becomes the evaluator.
  std::unique_ptr<Evaluator> evaluator_;
  std::map<uint64_t, std::shared_ptr<const Workload>> workloads_;
  std::set<uint64_t> running_;  // The ids of the jobs in the evaluator.
  int told_capacity_ = 0;
  absl::Time last_sent_;
};

}  // namespace

void ServeDevice(Link& link, Seat seat) { DeviceServer(link, seat).Serve(); }

}  // namespace hone
