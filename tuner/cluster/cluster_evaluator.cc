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
                                   Patience patience)
    : round_(round), patience_(patience) {
  for (Link* link : links) members_.push_back({.link = link, .last_heard = absl::Now()});
}

int ClusterEvaluator::capacity() const {
  int total = 0;
  for (const Member& member : members_) total += member.present() ? member.capacity : 0;
  return std::max(1, total);
}

absl::Status ClusterEvaluator::Submit(Request request) {
  for (const uint64_t ended : workload_ids_.TakeEnded()) {
    for (Member& member : members_) {
      if (member.workloads.erase(ended) == 0) continue;
      member.link->Send(message::EncodeOrder(message::ForgetWorkload{ended}));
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
    Listen();
    error_.Update(CheckAttendance());
    if (!error_.ok()) {
      Cancel();
      return std::exchange(error_, absl::OkStatus());
    }
    Schedule();
    if (answers_.CanPop()) break;
    if (capacity() > first_capacity) return std::nullopt;
    DoubleOverdueJobs();
    if (absl::Now() >= deadline) return std::nullopt;
    backoff.Sleep();
  }
  return answers_.Pop();
}

void ClusterEvaluator::Cancel() {
  for (Member& member : members_) Relieve(member);
  jobs_.clear();
  answers_.Clear();
}

void ClusterEvaluator::Listen() {
  for (Member& member : members_) {
    while (const std::optional<std::string> bytes = member.link->Receive()) {
      message::Report report;
      if (message::Decode(*bytes, report) && report.round == round_) Hear(member, report);
    }
    if (member.present() && absl::Now() - member.last_heard > patience_.silent) {
      member.silent = member.was_silent = true;
      Relieve(member);
    }
  }
}

void ClusterEvaluator::Hear(Member& member, message::Report& report) {
  member.last_heard = absl::Now();
  member.silent = false;
  member.capacity = report.capacity;
  if (report.job == 0) return member.failure.Update(report.status);
  const auto job = jobs_.find(report.job);
  if (member.jobs.erase(report.job) == 0 || job == jobs_.end()) return;
  --job->second.holders;
  if (report.status.ok()) return Finish(member, report.job, std::move(report.trials));
  if (IsTheServersFault(report.status) && std::ranges::count_if(members_, &Member::present) > 1) {
    member.failure = report.status;
    Relieve(member);
  } else {
    error_.Update(report.status);
  }
}

void ClusterEvaluator::Finish(Member& member, uint64_t id, std::vector<Trial> trials) {
  const Job job = std::move(jobs_.extract(id).mapped());
  ++member.answered;
  answers_.Push({job.request.id, std::move(trials)});
  if (job.request.kind == Request::Kind::kCompare) {
    comparing_member_ = &member;
  } else {
    const absl::Duration took = absl::Now() - job.given;
    usual_ += (took - usual_) / (usual_ == absl::ZeroDuration() ? 1 : kAnswersInTheMean);
  }
}

// Takes all its jobs away. Those that are still wanted wait for another server.
void ClusterEvaluator::Relieve(Member& member) {
  if (member.jobs.empty()) return;
  member.link->Send(message::EncodeOrder(message::CancelJobs()));
  for (const uint64_t id : std::exchange(member.jobs, {})) {
    if (const auto job = jobs_.find(id); job != jobs_.end()) --job->second.holders;
  }
}

void ClusterEvaluator::Schedule() {
  for (Member& member : members_) {
    if (std::ranges::none_of(member.jobs, [&](uint64_t id) { return jobs_.contains(id); })) {
      Relieve(member);
    }
  }
  for (auto& [id, job] : jobs_) {
    if (job.holders > 0 || !answers_.MayRun(job.request)) continue;
    Member* member = Choose(job);
    if (member == nullptr) return;
    Give(id, job, *member);
  }
}

ClusterEvaluator::Member* ClusterEvaluator::Choose(const Job& job) {
  const bool compares = job.request.kind == Request::Kind::kCompare;
  if (compares && comparing_member_ != nullptr && comparing_member_->present())
    return comparing_member_;
  // Of those with room, the one that has answered most is the quickest.
  Member& best = *std::ranges::max_element(members_, {}, [&](const Member& member) {
    return std::pair(compares ? std::min(member.room(), 1) : member.room(), member.answered);
  });
  return best.room() > 0 ? &best : nullptr;
}

bool ClusterEvaluator::IsOverdue(const Job& job) const {
  absl::Duration allowed =
      std::max(patience_.slow, kOverdueFactor * std::ssize(job.request.configs) * usual_);
  // A comparison is long by design, and a second one could disturb it.
  if (job.request.kind == Request::Kind::kCompare) allowed += 3 * patience_.silent;
  // A candidate that hangs is late everywhere, so it must not take up more than two devices.
  return job.holders == 1 && absl::Now() - job.given > allowed;
}

// Only when the caller has nothing new for an idle server, which is why Next does it.
void ClusterEvaluator::DoubleOverdueJobs() {
  auto idle = members_.begin();
  for (auto& [id, job] : jobs_) {
    idle = std::find_if(idle, members_.end(), [](const Member& member) {
      return member.jobs.empty() && member.room() > 0;
    });
    if (idle == members_.end()) return;
    if (IsOverdue(job)) Give(id, job, *idle);
  }
}

void ClusterEvaluator::Give(uint64_t id, Job& job, Member& member) {
  message::Job order = {id, workload_ids_.Of(job.request.workload), job.request};
  // The caller may use an id again after Cancel, when a late answer could still be on its way.
  order.request.id = id;
  order.request.leads = false;  // The requests that follow it are held back here.
  if (!member.workloads.insert(order.workload_id).second) order.request.workload = nullptr;
  member.link->Send(message::EncodeOrder(std::move(order)));
  member.jobs.insert(id);
  ++job.holders;
  job.given = absl::Now();
}

absl::Status ClusterEvaluator::CheckAttendance() const {
  const auto may_answer = [this](const Member& member) {
    return member.failure.ok() && absl::Now() - member.last_heard < patience_.deserted;
  };
  if (std::ranges::any_of(members_, may_answer)) return absl::OkStatus();
  const Member& first = members_.front();
  return absl::UnavailableError(
      absl::StrCat("no device is left (", first.link->name(), ": ",
                   first.failure.ok() ? "it does not answer" : first.failure.message(),
                   "); run the same command again to go on from the journal"));
}

std::vector<std::string> ClusterEvaluator::Notes() const {
  std::vector<std::string> notes;
  std::vector<int64_t> shares;
  for (const Member& member : members_) {
    if (member.answered > 0) shares.push_back(member.answered);
    if (!member.failure.ok()) {
      notes.push_back(LeftOutNote(*member.link, member.failure));
    } else if (member.was_silent) {
      notes.push_back(
          absl::StrCat("Work was taken from ", member.link->name(), ", which fell silent."));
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
