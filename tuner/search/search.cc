#include "hone/tuner/search/search.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/tuner/search/await.h"
#include "hone/tuner/search/default_order.h"
#include "hone/tuner/search/second_opinion.h"
#include "hone/util/status_macros.h"

namespace hone {

Search::Search(const Space& space, Strategy& strategy, Evaluator& evaluator, TrialLog& log,
               const TuneOptions& options)
    : space_(space),
      strategy_(strategy),
      evaluator_(evaluator),
      log_(log),
      options_(options),
      stop_rule_(space, log, options),
      outdated_(log.outdated().begin(), log.outdated().end()),
      reference_trusted_(!options.verification || !options.verification->default_is_reference) {
  for (const TrialLog::Entry& entry : log.entries()) {
    if (reference_trusted_) break;
    reference_trusted_ = entry.trial.ok() && entry.trial.config != log.leader();
  }
}

// The strategy hears of trials as late as it can, since a search that has ended needs none.
void Search::TellStrategy() {
  for (; told_ < log_.entries().size(); ++told_) {
    const TrialLog::Entry& entry = log_.entries()[told_];
    if (entry.point) strategy_.Tell(*entry.point, entry.cost);
  }
}

absl::StatusOr<StopReason> Search::Run() {
  if (options_.verification) HONE_RETURN_IF_ERROR(FindLeader());
  if (options_.verification && !log_.leader()) return stop_reason_.value_or(StopReason::kExhausted);
  while (stop_reason_ != StopReason::kDefaultInDoubt) {
    HONE_RETURN_IF_ERROR(Fill());
    if (mismatches_.size() >= kMismatchesCompared || (in_flight_.empty() && !mismatches_.empty())) {
      HONE_RETURN_IF_ERROR(CompareMismatches());
    } else if (in_flight_.empty()) {
      break;
    } else if (HasWaitedLongEnough()) {
      Withdraw();
    } else {
      HONE_RETURN_IF_ERROR(Collect());
    }
  }
  if (stop_reason_ == StopReason::kInterrupted) return absl::CancelledError("interrupted");
  return stop_reason_.value_or(StopReason::kExhausted);
}

// A search that has found what it looked for takes in the trials under way only while they keep
// coming, since one slow compile can last longer than all the rest.
bool Search::HasWaitedLongEnough() const {
  constexpr absl::Duration kShortestWait = absl::Milliseconds(500);
  return (stop_reason_ == StopReason::kConverged || stop_reason_ == StopReason::kTarget) &&
         std::ranges::none_of(in_flight_,
                              [](const auto& request) { return request.second.redone; }) &&
         absl::Now() - last_answer_ > std::max(kShortestWait, 2 * log_.time_per_trial());
}

bool Search::IsTaken(const Bindings& config) const {
  return log_.Find(config) != nullptr || configs_in_flight_.contains(config) ||
         std::ranges::find(mismatches_, config, &Trial::config) != mismatches_.end();
}

// May return fewer than `count`. An empty result means that the strategy has finished.
std::vector<Bindings> Search::Propose(int64_t count) {
  std::vector<Bindings> configs;
  while (configs.empty() && !withdrawn_.empty()) {
    if (!IsTaken(withdrawn_.front())) configs.push_back(withdrawn_.front());
    withdrawn_.pop_front();
  }
  if (static_cast<size_t>(log_.size()) == space_.size()) return configs;
  TellStrategy();
  while (configs.empty()) {
    const std::vector<Config> points = strategy_.Ask(static_cast<int>(count));
    if (points.empty()) break;
    for (const Config& point : points) {
      if (Bindings config = space_.Bind(point); !IsTaken(config)) {
        configs.push_back(std::move(config));
      }
    }
  }
  return configs;
}

// Measures the configurations of the DefaultOrder until one works.
absl::Status Search::FindLeader() {
  DefaultOrder order(space_, *options_.verification);
  for (bool first = true; !log_.leader();) {
    const std::optional<Bindings> leader = order.Next();
    if (!leader) break;
    if (const TrialLog::Entry* known = log_.Find(*leader)) {
      if (known->trial.ok()) log_.SetLeader(leader);
      continue;
    }
    const bool redone = !log_.outdated().empty();
    stop_reason_ = stop_rule_.Check(0, redone);
    if (stop_reason_ == StopReason::kInterrupted) return absl::CancelledError("interrupted");
    if (stop_reason_) break;
    log_.SetLeader(leader);
    HONE_RETURN_IF_ERROR(Submit(*leader, redone, /*leads=*/true));
    while (configs_in_flight_.contains(*leader)) {
      // The first usually works, so others compile behind it.
      if (first) HONE_RETURN_IF_ERROR(Fill());
      HONE_RETURN_IF_ERROR(Collect());
    }
    first = false;
    if (const auto* entry = log_.Find(*leader); entry == nullptr || !entry->trial.ok()) {
      Withdraw();
      log_.SetLeader(std::nullopt);
    }
  }
  const std::optional<Bindings>& declared = options_.verification->default_config;
  if (declared && !IsTaken(*declared)) outdated_.push_front(*declared);
  return absl::OkStatus();
}

absl::Status Search::Submit(Bindings config, bool redone, bool leads) {
  // Under another objective, a slow candidate can still win.
  Request request = {.configs = {config},
                     .workload = log_.workload(),
                     .may_lose = !options_.objective,
                     .leads = leads,
                     .id = submitted_++};
  if (log_.best() != nullptr && request.may_lose) {
    request.time_to_beat_ms = log_.best()->trial.time_ms;
  }
  configs_in_flight_.insert(config);
  in_flight_.emplace(request.id, InFlight{std::move(config), redone});
  return evaluator_.Submit(std::move(request));
}

absl::Status Search::Fill() {
  while (std::ssize(in_flight_) < evaluator_.capacity()) {
    while (!outdated_.empty() && IsTaken(outdated_.front())) outdated_.pop_front();
    const bool redone = !outdated_.empty();
    stop_reason_ = stop_rule_.Check(unlogged(), redone);
    if (stop_reason_) break;
    if (redone) {
      HONE_RETURN_IF_ERROR(Submit(outdated_.front(), redone, /*leads=*/false));
      continue;
    }
    const std::vector<Bindings> configs = Propose(std::min(
        evaluator_.capacity() - std::ssize(in_flight_), stop_rule_.TrialsLeft(unlogged())));
    if (configs.empty()) break;
    for (const Bindings& config : configs) {
      HONE_RETURN_IF_ERROR(Submit(config, redone, /*leads=*/false));
    }
  }
  return absl::OkStatus();
}

absl::Status Search::Collect() {
  if (options_.interrupted()) {
    evaluator_.Cancel();
    return absl::CancelledError("interrupted");
  }
  if (std::ranges::all_of(in_flight_, [&](const auto& request) {
        return stop_rule_.OutOfTime(request.second.redone);
      })) {
    Withdraw();
    return absl::OkStatus();
  }
  HONE_ASSIGN_OR_RETURN(std::optional<Answer> answer, evaluator_.Next(absl::Now() + kPollInterval));
  if (!answer) return absl::OkStatus();
  last_answer_ = absl::Now();
  configs_in_flight_.erase(in_flight_.extract(answer->id).mapped().config);
  for (Trial& trial : answer->trials) {
    const bool follows = !reference_trusted_ && trial.config != log_.leader();
    if (follows && trial.status == TrialStatus::kWrongOutput) {
      mismatches_.push_back(std::move(trial));
      continue;
    }
    if (follows && trial.ok()) HONE_RETURN_IF_ERROR(AcceptMismatches());
    HONE_RETURN_IF_ERROR(Accept(std::move(trial)));
  }
  return absl::OkStatus();
}

absl::Status Search::Drain() {
  while (!in_flight_.empty()) HONE_RETURN_IF_ERROR(Collect());
  return absl::OkStatus();
}

void Search::Withdraw() {
  evaluator_.Cancel();
  for (auto latest = in_flight_.rbegin(); latest != in_flight_.rend(); ++latest) {
    auto& [config, redone] = latest->second;
    (redone ? outdated_ : withdrawn_).push_front(std::move(config));
  }
  in_flight_.clear();
  configs_in_flight_.clear();
}

absl::Status Search::Accept(Trial trial) {
  HONE_RETURN_IF_ERROR(log_.Add(std::move(trial)));
  const TrialLog::Entry& entry = log_.entries().back();
  TellStrategy();
  stop_rule_.Add(entry.cost);
  if (options_.on_progress) {
    options_.on_progress({entry.trial, log_.best() == nullptr ? nullptr : &log_.best()->trial,
                          log_.size(), stop_rule_.FractionDone()});
  }
  return absl::OkStatus();
}

absl::Status Search::AcceptMismatches() {
  reference_trusted_ = true;
  for (Trial& trial : std::exchange(mismatches_, {})) {
    HONE_RETURN_IF_ERROR(Accept(std::move(trial)));
  }
  return absl::OkStatus();
}

absl::Status Search::CompareMismatches() {
  HONE_RETURN_IF_ERROR(Drain());
  std::vector<Bindings> configs;
  for (const Trial& trial : mismatches_) {
    if (configs.size() < kMismatchesCompared) configs.push_back(trial.config);
  }
  if (configs.size() < 2) return AcceptMismatches();
  HONE_ASSIGN_OR_RETURN(const bool supported,
                        ANeighbourAgrees(space_, log_.workload(), evaluator_, options_));
  if (supported) return AcceptMismatches();
  HONE_ASSIGN_OR_RETURN(const std::vector<Bindings> consensus,
                        FindConsensus(configs, /*audits=*/false, evaluator_, log_, options_));
  if (consensus.empty()) return AcceptMismatches();

  // A vote cannot tell who is right, so neither side is stored as the winner or as wrong.
  stop_reason_ = StopReason::kDefaultInDoubt;
  notes_.push_back(absl::StrCat(
      "The default (", ToString(*log_.leader()), ") is the reference, but it is the odd one out: ",
      "nothing agrees with it, while ", consensus.size(), " configurations, such as ",
      ToString(consensus.front()), ", agree with each other. Against the default, ",
      std::ranges::find(mismatches_, consensus.front(), &Trial::config)->reason, ". ",
      kReferenceCure));
  return absl::OkStatus();
}

}  // namespace hone
