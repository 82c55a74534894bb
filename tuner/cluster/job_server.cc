#include "hone/tuner/cluster/job_server.h"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>

#include "absl/time/clock.h"
#include "hone/tuner/cluster/cluster_messages.h"

namespace hone {
namespace {

constexpr absl::Duration kHeartbeat = absl::Seconds(1);

class JobServer {
 public:
  JobServer(Link& link, Evaluator& evaluator, uint64_t round)
      : link_(link), evaluator_(evaluator), round_(round) {}

  AfterRound Serve() {
    Send({});
    for (Backoff backoff;;) {
      if (const std::optional<std::string> bytes = link_.Receive()) {
        message::ToServer order;
        if (!message::Decode(*bytes, order) || std::holds_alternative<message::Quit>(order)) {
          return AfterRound::kQuit;
        }
        if (std::holds_alternative<message::EndRound>(order)) return AfterRound::kGoOn;
        Handle(order);
        backoff = {};
      } else if (ReportNext(absl::Now() + backoff.Next())) {
        backoff = {};
      }
    }
  }

 private:
  void Handle(message::ToServer& order) {
    if (auto* job = std::get_if<message::Job>(&order)) {
      job->request.workload =
          workloads_.try_emplace(job->workload_id, job->request.workload).first->second;
      absl::Status status = evaluator_.Submit(std::move(job->request));
      if (!status.ok()) return Send({.job = job->id, .status = std::move(status)});
      running_.insert(job->id);
    } else if (const auto* workload = std::get_if<message::ForgetWorkload>(&order)) {
      workloads_.erase(workload->id);
    } else if (std::holds_alternative<message::CancelJobs>(order)) {
      evaluator_.Cancel();
      running_.clear();
    }
  }

  // Whether a job ended.
  bool ReportNext(absl::Time deadline) {
    absl::StatusOr<std::optional<Answer>> next = evaluator_.Next(deadline);
    if (!next.ok()) {
      for (const uint64_t job : std::exchange(running_, {})) {
        Send({.job = job, .status = next.status()});
      }
    } else if (std::optional<Answer>& answer = *next) {
      running_.erase(answer->id);
      Send({.job = answer->id, .trials = std::move(answer->trials)});
      return true;
    }
    if (evaluator_.capacity() != reported_capacity_ || absl::Now() - last_sent_ >= kHeartbeat) {
      Send({});
    }
    return false;
  }

  void Send(message::Report report) {
    report.round = round_;
    report.capacity = reported_capacity_ = evaluator_.capacity();
    link_.Send(message::Encode(std::move(report)));
    last_sent_ = absl::Now();
  }

  Link& link_;
  Evaluator& evaluator_;
  const uint64_t round_;
  std::map<uint64_t, std::shared_ptr<const Workload>> workloads_;
  std::set<uint64_t> running_;  // The ids of the jobs in the evaluator.
  int reported_capacity_ = 0;
  absl::Time last_sent_;
};

}  // namespace

AfterRound ServeJobs(Link& link, Evaluator& evaluator, uint64_t round) {
  return JobServer(link, evaluator, round).Serve();
}

}  // namespace hone
