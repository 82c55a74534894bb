#include "hone/tuner/cluster/cluster_evaluator.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace hone {
namespace {

constexpr int kOverdueFactor = 4;
constexpr int kAnswersInTheMean = 8;

// As opposed to a fault of the workload, which every server would meet.
bool IsTheServersFault(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsResourceExhausted(status);
}

}  // namespace

ClusterEvaluator::ClusterEvaluator(const std::vector<Link*>& links, uint64_t round,
                                   ClusterTimeouts timeouts)
    : round_(round), timeouts_(timeouts) {
  for (Link* link : links) servers_.push_back({.link = link, .last_report = clock_.Now()});
}

int ClusterEvaluator::capacity() const {
  int total = 0;
  for (const Server& server : servers_) total += server.available() ? server.capacity : 0;
  return std::max(1, total);
}

absl::Status ClusterEvaluator::Submit(Request request) {
  for (const uint64_t ended : workload_ids_.TakeEnded()) {
    for (Server& server : servers_) {
      if (server.workloads.erase(ended) == 0) continue;
      server.link->Send(message::EncodeOrder(message::ForgetWorkload{ended}));
    }
  }
  answers_.Expect(request);
  jobs_[++last_id_].request = std::move(request);
  Schedule();
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Answer>> ClusterEvaluator::Next(absl::Time deadline) {
  answers_.ReleaseFollowers();
  const int first_capacity = capacity();
  for (Backoff backoff; !answers_.CanPop();) {
    Poll();
    error_.Update(CheckThatAServerIsLeft());
    if (!error_.ok()) {
      Cancel();
      return std::exchange(error_, absl::OkStatus());
    }
    Schedule();
    if (answers_.CanPop()) break;
    if (capacity() > first_capacity) return std::nullopt;
    DuplicateOverdueJobs();
    if (absl::Now() >= deadline) return std::nullopt;
    backoff.Sleep();
  }
  return answers_.Pop();
}

void ClusterEvaluator::Cancel() {
  for (Server& server : servers_) WithdrawJobs(server);
  jobs_.clear();
  answers_.Clear();
}

void ClusterEvaluator::Poll() {
  for (Server& server : servers_) {
    while (const std::optional<std::string> bytes = server.link->Receive()) {
      message::Report report;
      if (message::Decode(*bytes, report) && report.round == round_) Handle(server, report);
    }
    if (server.available() && clock_.Now() - server.last_report > timeouts_.silent) {
      server.silent = server.was_silent = true;
      WithdrawJobs(server);
    }
  }
}

void ClusterEvaluator::Handle(Server& server, message::Report& report) {
  server.last_report = clock_.Now();
  server.silent = false;
  server.capacity = report.capacity;
  if (report.job == 0) return server.failure.Update(report.status);
  const auto job = jobs_.find(report.job);
  if (server.jobs.erase(report.job) == 0 || job == jobs_.end()) return;
  --job->second.holders;
  if (report.status.ok()) return Finish(server, report.job, std::move(report.trials));
  if (IsTheServersFault(report.status) && std::ranges::count_if(servers_, &Server::available) > 1) {
    server.failure = report.status;
    WithdrawJobs(server);
  } else {
    error_.Update(report.status);
  }
}

void ClusterEvaluator::Finish(Server& server, uint64_t id, std::vector<Trial> trials) {
  const Job job = std::move(jobs_.extract(id).mapped());
  ++server.answered;
  answers_.Push({job.request.id, std::move(trials)});
  if (job.request.kind == Request::Kind::kCompare) {
    comparing_server_ = &server;
  } else {
    const absl::Duration took = clock_.Now() - job.assigned_at;
    mean_duration_ +=
        (took - mean_duration_) / (mean_duration_ == absl::ZeroDuration() ? 1 : kAnswersInTheMean);
  }
}

// Takes all its jobs away. Those that are still wanted wait for another server.
void ClusterEvaluator::WithdrawJobs(Server& server) {
  if (server.jobs.empty()) return;
  server.link->Send(message::EncodeOrder(message::CancelJobs()));
  for (const uint64_t id : std::exchange(server.jobs, {})) {
    if (const auto job = jobs_.find(id); job != jobs_.end()) --job->second.holders;
  }
}

void ClusterEvaluator::Schedule() {
  for (Server& server : servers_) {
    if (std::ranges::none_of(server.jobs, [&](uint64_t id) { return jobs_.contains(id); })) {
      WithdrawJobs(server);
    }
  }
  for (auto& [id, job] : jobs_) {
    if (job.holders > 0 || !answers_.MayRun(job.request)) continue;
    Server* server = Choose(job);
    if (server == nullptr) return;
    Assign(id, job, *server);
  }
}

ClusterEvaluator::Server* ClusterEvaluator::Choose(const Job& job) {
  const bool compares = job.request.kind == Request::Kind::kCompare;
  if (compares && comparing_server_ != nullptr && comparing_server_->available())
    return comparing_server_;
  // Of those with room, the one that has answered most is the quickest.
  Server& best = *std::ranges::max_element(servers_, {}, [&](const Server& server) {
    return std::pair(compares ? std::min(server.room(), 1) : server.room(), server.answered);
  });
  return best.room() > 0 ? &best : nullptr;
}

bool ClusterEvaluator::IsOverdue(const Job& job) const {
  absl::Duration allowed =
      std::max(timeouts_.slow, kOverdueFactor * std::ssize(job.request.configs) * mean_duration_);
  // A comparison is long by design, and a second one could disturb it.
  if (job.request.kind == Request::Kind::kCompare) allowed += 3 * timeouts_.silent;
  // A candidate that hangs is late everywhere, so it must not take up more than two devices.
  return job.holders == 1 && clock_.Now() - job.assigned_at > allowed;
}

// Only when the caller has nothing new for an idle server, which is why Next does it.
void ClusterEvaluator::DuplicateOverdueJobs() {
  auto idle = servers_.begin();
  for (auto& [id, job] : jobs_) {
    idle = std::find_if(idle, servers_.end(), [](const Server& server) {
      return server.jobs.empty() && server.room() > 0;
    });
    if (idle == servers_.end()) return;
    if (IsOverdue(job)) Assign(id, job, *idle);
  }
}

void ClusterEvaluator::Assign(uint64_t id, Job& job, Server& server) {
  message::Job order = {id, workload_ids_.Of(job.request.workload), job.request};
  // The caller may use an id again after Cancel, when a late answer could still be on its way.
  order.request.id = id;
  order.request.leads = false;  // The requests that follow it are held back here.
  if (!server.workloads.insert(order.workload_id).second) order.request.workload = nullptr;
  server.link->Send(message::EncodeOrder(std::move(order)));
  server.jobs.insert(id);
  ++job.holders;
  job.assigned_at = clock_.Now();
}

absl::Status ClusterEvaluator::CheckThatAServerIsLeft() const {
  const auto may_answer = [this](const Server& server) {
    return server.failure.ok() && clock_.Now() - server.last_report < timeouts_.all_silent;
  };
  if (std::ranges::any_of(servers_, may_answer)) return absl::OkStatus();
  const Server& first = servers_.front();
  return absl::UnavailableError(
      absl::StrCat("no device is left (", first.link->name(), ": ",
                   first.failure.ok() ? "it does not answer" : first.failure.message(),
                   "); run the same command again to go on from the journal"));
}

std::vector<std::string> ClusterEvaluator::Notes() const {
  std::vector<std::string> notes;
  std::vector<int64_t> shares;
  for (const Server& server : servers_) {
    if (server.answered > 0) shares.push_back(server.answered);
    if (!server.failure.ok()) {
      notes.push_back(LeftOutNote(*server.link, server.failure));
    } else if (server.was_silent) {
      notes.push_back(
          absl::StrCat("Work was taken from ", server.link->name(), ", which fell silent."));
    }
  }
  if (shares.size() > 1) {
    const auto [fewest, most] = std::ranges::minmax(shares);
    notes.push_back(absl::StrCat("The work was shared ", shares.size(), " ways, with ", fewest,
                                 " to ", most, " requests each."));
  }
  return notes;
}

std::string LeftOutNote(const Link& link, const absl::Status& why) {
  return absl::StrCat("The sweep went on without ", link.name(), ": ", why.message());
}

}  // namespace hone
