#include "hone/tuner/search/search.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/tuner/search/await.h"
#include "hone/tuner/search/second_opinion.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kDissentersToHear = 6;
// After this many of the space's first configurations have failed, the strategy looks further.
constexpr size_t kLeadersInOrder = 16;
constexpr std::string_view kReferenceCure =
    "Add a [[reference]] or expected files, or make a configuration that is right the default.";

}  // namespace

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

// Not before it matters, since a search that has ended needs no strategy.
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
    if (dissenters_.size() >= kDissentersToHear || (in_flight_.empty() && !dissenters_.empty())) {
      HONE_RETURN_IF_ERROR(HearDissenters());
    } else if (in_flight_.empty()) {
      HONE_RETURN_IF_ERROR(NoteIfOutvoted());
      break;
    } else {
      HONE_RETURN_IF_ERROR(Collect());
    }
  }
  if (stop_reason_ == StopReason::kInterrupted) return absl::CancelledError("interrupted");
  return stop_reason_.value_or(StopReason::kExhausted);
}

bool Search::IsTaken(const Bindings& config) const {
  return log_.Find(config) != nullptr || configs_in_flight_.contains(config) ||
         std::ranges::find(dissenters_, config, &Trial::config) != dissenters_.end();
}

// Fewer than `count` does not mean that the strategy has finished, but none does.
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

std::optional<Bindings> Search::NextLeader() {
  const std::optional<Bindings>& declared = options_.verification->default_config;
  if (declared && !IsTaken(*declared)) return declared;
  while (next_in_order_ < std::min(kLeadersInOrder, space_.size().value_or(0))) {
    if (Bindings config = space_.Bind(space_[next_in_order_++]); !IsTaken(config)) return config;
  }
  std::vector<Bindings> proposed = Propose(1);
  if (proposed.empty()) return std::nullopt;
  return std::move(proposed.front());
}

absl::Status Search::FindLeader() {
  for (bool first = true; !log_.leader(); first = false) {
    const bool redone = !log_.outdated().empty();
    stop_reason_ = stop_rule_.Check(0, redone);
    if (stop_reason_ == StopReason::kInterrupted) return absl::CancelledError("interrupted");
    const std::optional<Bindings> leader = stop_reason_ ? std::nullopt : NextLeader();
    if (!leader) break;
    log_.SetLeader(leader);
    HONE_RETURN_IF_ERROR(Submit(*leader, redone, /*leads=*/true));
    while (configs_in_flight_.contains(*leader)) {
      // The first usually works, so others compile behind it.
      if (first) HONE_RETURN_IF_ERROR(Fill());
      HONE_RETURN_IF_ERROR(Collect());
    }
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
  configs_in_flight_.erase(in_flight_.extract(answer->id).mapped().config);
  for (Trial& trial : answer->trials) {
    const bool follows = !reference_trusted_ && trial.config != log_.leader();
    if (follows && trial.status == TrialStatus::kWrongOutput) {
      dissenters_.push_back(std::move(trial));
      continue;
    }
    if (follows && trial.ok()) HONE_RETURN_IF_ERROR(AcceptDissenters());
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

absl::Status Search::AcceptDissenters() {
  reference_trusted_ = true;
  for (Trial& trial : std::exchange(dissenters_, {})) {
    HONE_RETURN_IF_ERROR(Accept(std::move(trial)));
  }
  return absl::OkStatus();
}

absl::Status Search::HearDissenters() {
  HONE_RETURN_IF_ERROR(Drain());
  std::vector<Bindings> configs;
  for (const Trial& trial : dissenters_) {
    if (configs.size() < kDissentersToHear) configs.push_back(trial.config);
  }
  if (configs.size() < 2) return AcceptDissenters();
  HONE_ASSIGN_OR_RETURN(const bool supported,
                        ANeighbourAgrees(space_, log_.workload(), evaluator_, options_));
  if (supported) return AcceptDissenters();
  HONE_ASSIGN_OR_RETURN(const std::vector<Bindings> consensus,
                        FindConsensus(configs, *log_.workload(), evaluator_, options_));
  if (consensus.empty()) return AcceptDissenters();

  // A vote cannot tell who is right, so neither side is stored as the winner or as wrong.
  stop_reason_ = StopReason::kDefaultInDoubt;
  notes_.push_back(absl::StrCat(
      "The default (", ToString(*log_.leader()), ") is the reference, but it is the odd one out: ",
      "nothing agrees with it, while ", consensus.size(), " configurations, such as ",
      ToString(consensus.front()), ", agree with each other. Against the default, ",
      std::ranges::find(dissenters_, consensus.front(), &Trial::config)->reason, ". ",
      kReferenceCure));
  return absl::OkStatus();
}

absl::Status Search::NoteIfOutvoted() {
  if (!options_.verification || !options_.verification->default_is_reference ||
      log_.measured() == 0) {
    return absl::OkStatus();
  }
  std::vector<Bindings> wrong;
  size_t right = 0;
  for (const TrialLog::Entry& entry : log_.entries()) {
    if (entry.trial.ok()) ++right;
    if (entry.trial.status == TrialStatus::kWrongOutput) wrong.push_back(entry.trial.config);
  }
  const size_t wrong_count = wrong.size();
  if (wrong_count <= right) return absl::OkStatus();
  wrong.resize(std::min(wrong_count, kDissentersToHear));
  HONE_ASSIGN_OR_RETURN(const std::vector<Bindings> consensus,
                        FindConsensus(wrong, *log_.workload(), evaluator_, options_));
  if (consensus.empty()) return absl::OkStatus();
  notes_.push_back(absl::StrCat("The default is the reference, but it is in the minority: ", right,
                                " configurations give its output and ", wrong_count,
                                " do not. Several of those, such as ", ToString(consensus.front()),
                                ", agree with each other. ", kReferenceCure));
  return absl::OkStatus();
}

}  // namespace hone
