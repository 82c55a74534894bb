#ifndef HONE_TUNER_CLUSTER_CLUSTER_EVALUATOR_H_
#define HONE_TUNER_CLUSTER_CLUSTER_EVALUATOR_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/tuner/cluster/cluster_messages.h"
#include "hone/tuner/cluster/link.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/evaluators/answer_queue.h"
#include "hone/util/awake_clock.h"

namespace hone {

struct ClusterTimeouts {
  // A request that has taken this long, and several times the usual, goes to an idle server too.
  absl::Duration slow = absl::Seconds(2);
  // A server that has said nothing for this long gets no work until it speaks again.
  absl::Duration silent = absl::Seconds(10);
  // With no server to be heard for this long, the run fails.
  absl::Duration all_silent = absl::Minutes(5);
};

// Spreads requests over servers whose devices are of one model. Where two are given the same
// request, the first answer counts.
class ClusterEvaluator : public Evaluator {
 public:
  // The servers have been told to start their workers for `round`. The links must outlive it.
  ClusterEvaluator(const std::vector<Link*>& links, uint64_t round, ClusterTimeouts timeouts = {});

  int capacity() const override;
  absl::Status Submit(Request request) override;
  absl::StatusOr<std::optional<Answer>> Next(absl::Time deadline) override;
  void Cancel() override;

  // For the user: how the work was shared, and which servers failed or fell silent.
  std::vector<std::string> Notes() const;

 private:
  struct Job {
    Request request;
    int holders = 0;  // Servers that are expected to answer it.
    absl::Time assigned_at;
  };

  struct Server {
    Link* link = nullptr;
    int capacity = 0;
    absl::Time last_report;
    bool silent = false;
    bool was_silent = false;
    absl::Status failure;     // Why it gets no more work.
    std::set<uint64_t> jobs;  // Some may have been answered by another.
    std::set<uint64_t> workloads;
    int64_t answered = 0;

    bool available() const { return failure.ok() && !silent; }
    int room() const { return available() ? capacity - static_cast<int>(jobs.size()) : 0; }
  };

  void Poll();
  void Handle(Server& server, message::Report& report);
  void Finish(Server& server, uint64_t id, std::vector<Trial> trials);
  void WithdrawJobs(Server& server);
  void Schedule();
  Server* Choose(const Job& job);
  bool IsOverdue(const Job& job) const;
  void DuplicateOverdueJobs();
  void Assign(uint64_t id, Job& job, Server& server);
  absl::Status CheckThatAServerIsLeft() const;

  const uint64_t round_;
  const ClusterTimeouts timeouts_;
  mutable AwakeClock
      clock_;  // So that servers which were suspended with this process are not silent.
  std::vector<Server> servers_;
  std::map<uint64_t, Job> jobs_;  // Unanswered, oldest first.
  AnswerQueue answers_;
  absl::Status error_;
  Server* comparing_server_ = nullptr;  // Times every comparison, as long as it is available.
  absl::Duration mean_duration_;        // A moving mean of the time to an answer.
  WorkloadIds workload_ids_;
  uint64_t last_id_ = 0;
};

std::string LeftOutNote(const Link& link, const absl::Status& why);

}  // namespace hone

#endif  // HONE_TUNER_CLUSTER_CLUSTER_EVALUATOR_H_
