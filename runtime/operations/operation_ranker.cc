#include "hone/runtime/operations/operation_ranker.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/keys/fingerprint.h"
#include "hone/runtime/crashes/crash_record.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr char kOperation[] = "operation";
constexpr int kMostRounds = 25;
// After this many rounds, one that is this many times slower than the leader is no longer timed.
constexpr int kFewestRounds = 3;
constexpr int kHopelessFactor = 2;

using Entrant = Contest::Entrant;

// The order of the operations is no part of it.
TunerProgramKey ChecksumOf(const Contest& contest) {
  std::set<std::pair<std::string, std::string>> members;
  for (const Entrant& entrant : contest.entrants) members.emplace(entrant.name, entrant.version);
  Fingerprinter checksum;
  checksum.Add(kOperation).Add(contest.name);
  for (const auto& [name, version] : members) checksum.Add(name).Add(version);
  return TunerProgramKey(checksum.Finish());
}

ShapeKey KeyOf(const Contest& contest) { return ShapeKey().AddExact("key", contest.key); }

absl::StatusOr<std::vector<const Entrant*>> ByPriority(const Contest& contest) {
  std::vector<const Entrant*> entrants;
  for (const Entrant& entrant : contest.entrants) {
    if (std::ranges::count(contest.entrants, entrant.name, &Entrant::name) > 1) {
      return absl::InvalidArgumentError(absl::StrCat(contest.name, " has two operations named ",
                                                     entrant.name, "; winners go by name"));
    }
    if (entrant.priority >= 0) entrants.push_back(&entrant);
  }
  if (entrants.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(contest.name, " has no operation for the key ", contest.key));
  }
  std::ranges::stable_sort(entrants, std::greater(), &Entrant::priority);
  return entrants;
}

struct Runner {
  const Entrant* entrant;
  absl::Duration fastest;  // Interference only ever adds time.
};

// One search among operations.
class Race {
 public:
  // `record` may be null.
  Race(const OperationOptions& options, CrashRecord* record)
      : options_(options), record_(record), deadline_(options.now() + options.max_tuning_time) {}

  // Verifies those of the highest priority at which any works.
  void Qualify(const std::vector<const Entrant*>& entrants) {
    for (const Entrant* entrant : entrants) {
      if (!runners_.empty() &&
          (entrant->priority < runners_.front().entrant->priority || OutOfTime())) {
        break;
      }
      const absl::Time start = options_.now();
      if (Passes(*entrant, FirstRun(*entrant))) {
        runners_.push_back({entrant, options_.now() - start});
      }
    }
  }

  // In rounds, so that a slow spell of the machine falls on all alike.
  void Time() {
    for (int round = 0; round < kMostRounds && runners_.size() > 1 && !OutOfTime(); ++round) {
      const absl::Duration best = std::ranges::min(runners_, {}, &Runner::fastest).fastest;
      for (Runner& runner : runners_) {
        if (round >= kFewestRounds && runner.fastest > kHopelessFactor * best) continue;
        const absl::Time start = options_.now();
        if (!Passes(*runner.entrant, runner.entrant->rehearse(/*verify=*/false))) {
          runner.entrant = nullptr;
        }
        runner.fastest = std::min(runner.fastest, options_.now() - start);
      }
      std::erase_if(runners_, [](const Runner& runner) { return runner.entrant == nullptr; });
    }
    std::ranges::stable_sort(runners_, {}, &Runner::fastest);
  }

  const std::vector<Runner>& runners() const { return runners_; }
  const std::vector<absl::Status>& failures() const { return failures_; }

 private:
  bool OutOfTime() const { return options_.now() >= deadline_; }

  absl::Status FirstRun(const Entrant& entrant) {
    if (record_ == nullptr) return entrant.rehearse(/*verify=*/true);
    absl::Status status = record_->Admit(entrant.name);
    if (!status.ok()) return status;
    record_->Watch(CrashRecord::Activity::kRunning, entrant.name,
                   [&] { status = entrant.rehearse(/*verify=*/true); });
    return status;
  }

  bool Passes(const Entrant& entrant, const absl::Status& status) {
    if (!status.ok()) failures_.push_back(At(entrant.name, status));
    return status.ok();
  }

  const OperationOptions& options_;
  CrashRecord* record_;
  const absl::Time deadline_;
  std::vector<Runner> runners_;
  std::vector<absl::Status> failures_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<OperationRanker>> OperationRanker::Create(AdapterKey adapter,
                                                                         OperationOptions options) {
  HONE_ASSIGN_OR_RETURN(options.policy, ChoosePolicy(options.policy));
  HONE_ASSIGN_OR_RETURN(options.cache_dir, ChooseCacheRoot(options.cache_dir));
  std::unique_ptr<OperationRanker> ranker(
      new OperationRanker(std::move(adapter), std::move(options)));
  HONE_RETURN_IF_ERROR(ranker->LoadDecisions());
  return ranker;
}

OperationRanker::OperationRanker(AdapterKey adapter, OperationOptions options)
    : adapter_(std::move(adapter)),
      options_(std::move(options)),
      folder_(*options_.cache_dir),
      log_(options_.log) {}

absl::Status OperationRanker::LoadDecisions() {
  HONE_ASSIGN_OR_RETURN(TunerCache decisions, log_.LoadOrGoOn(folder_, adapter_, options_.policy));
  const std::scoped_lock lock(mutex_);
  decisions_ = std::move(decisions);
  return absl::OkStatus();
}

std::optional<Ranking> OperationRanker::Recall(const Contest& contest) const {
  const std::scoped_lock lock(mutex_);
  std::optional<Decision> decision = decisions_.GetDecision(ChecksumOf(contest), KeyOf(contest));
  if (!decision) return std::nullopt;
  decision->runners_up.insert(decision->runners_up.begin(), decision->winner);
  Ranking ranking;
  for (Choice& choice : decision->runners_up) {
    const std::string name = choice.config[kOperation].ToString();
    const auto found = std::ranges::find(contest.entrants, name, &Entrant::name);
    if (found != contest.entrants.end() && found->priority >= 0) ranking.push_back(name);
  }
  if (ranking.empty()) return std::nullopt;
  return ranking;
}

absl::StatusOr<Ranking> OperationRanker::Decide(const Contest& contest) {
  HONE_ASSIGN_OR_RETURN(const std::vector<const Entrant*> entrants, ByPriority(contest));
  if (tunes()) {
    // Another process may have done the work since the cache was read.
    HONE_RETURN_IF_ERROR(LoadDecisions());
    if (std::optional<Ranking> ranking = Recall(contest)) return *std::move(ranking);
  }
  const std::string miss =
      log_.Miss(folder_, adapter_, ChecksumOf(contest), KeyOf(contest), contest.name);
  if (options_.policy == Policy::kFrozen) return FrozenMiss(miss);
  if (tunes()) return Tune(contest);
  Ranking ranking;
  for (const Entrant* entrant : entrants) ranking.push_back(entrant->name);
  return ranking;
}

absl::StatusOr<Ranking> OperationRanker::Tune(const Contest& contest) {
  HONE_ASSIGN_OR_RETURN(const std::vector<const Entrant*> entrants, ByPriority(contest));
  log_.Count(&Counters::tunings);
  const TunerProgramKey checksum = ChecksumOf(contest);
  // A folder that cannot be written is reported below, when the decision is not stored.
  const auto record = CrashRecord::Open(folder_, adapter_, checksum, options_.retry_failures);
  Race race(options_, record.ok() ? record->get() : nullptr);
  race.Qualify(entrants);
  race.Time();
  const std::string place = absl::StrCat(contest.name, " at ", contest.key);
  for (const absl::Status& failure : race.failures()) log_.Say(At(place, failure).message());
  if (race.runners().empty()) {
    log_.Count(&Counters::failed_tunings);
    return At(absl::StrCat(place, ": no operation works"), race.failures().front());
  }
  Ranking ranking;
  std::vector<Choice> choices;
  for (const auto& [entrant, fastest] : race.runners()) {
    ranking.push_back(entrant->name);
    choices.push_back({{{kOperation, entrant->name}}, absl::ToDoubleMilliseconds(fastest)});
  }
  const Decision decision = {contest.name, choices.front(), {choices.begin() + 1, choices.end()}};
  const absl::Status stored = folder_.StoreDecision(adapter_, checksum, KeyOf(contest), decision);
  if (!stored.ok()) log_.Say(At(place + ": the decision could not be stored", stored).message());
  return ranking;
}

}  // namespace hone
