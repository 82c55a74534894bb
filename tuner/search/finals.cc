#include "hone/tuner/search/finals.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/keys/fingerprint.h"
#include "hone/tuner/search/audit.h"
#include "hone/tuner/search/await.h"
#include "hone/tuner/search/ranking.h"
#include "hone/tuner/search/second_opinion.h"
#include "hone/tuner/search/stop_rule.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMostFinalists = 8;
// So that there are runners-up to fall back on.
constexpr size_t kFewestFinalists = 3;

// The search's few samples do not misjudge a time by more than this.
constexpr double kFinalistMargin = 0.15;
// A ranking from before the audit last became stricter is not reused.
constexpr std::string_view kAuditVersion = "audit 1";

bool Contains(const std::vector<Bindings>& configs, const Bindings& config) {
  return std::ranges::find(configs, config) != configs.end();
}

void Invite(const TrialLog::Entry* entry, std::vector<Bindings>& finalists) {
  if (entry != nullptr && entry->cost && !Contains(finalists, entry->trial.config)) {
    finalists.push_back(entry->trial.config);
  }
}

std::vector<Bindings> ChooseFinalists(const TrialLog& log) {
  std::vector<const TrialLog::Entry*> entries;
  for (const TrialLog::Entry& entry : log.entries()) {
    if (entry.point && entry.cost) entries.push_back(&entry);
  }
  const auto most = std::min<ptrdiff_t>(std::ssize(entries), kMostFinalists);
  std::ranges::partial_sort(entries, entries.begin() + most, {}, [](const TrialLog::Entry* entry) {
    return std::tie(*entry->cost, *entry->point);
  });
  std::vector<Bindings> finalists;
  for (const TrialLog::Entry* entry : entries) {
    const double best = *entries.front()->cost;
    const bool close = *entry->cost - best <= kFinalistMargin * std::abs(best);
    const bool hopeless = *entry->cost - best > 10 * std::abs(best);
    if (hopeless || finalists.size() >= (close ? kMostFinalists : kFewestFinalists)) break;
    finalists.push_back(entry->trial.config);
  }
  if (!finalists.empty()) Invite(log.DefaultEntry(), finalists);
  return finalists;
}

// Returns whether all stand.
absl::StatusOr<bool> RunAudit(Audit& audit, const std::vector<Bindings>& configs, TrialLog& log) {
  HONE_ASSIGN_OR_RETURN(std::vector<Trial> fallen, audit.Run(configs));
  for (Trial& trial : fallen) HONE_RETURN_IF_ERROR(log.Add(std::move(trial)));
  return fallen.empty();
}

absl::Status WithdrawIfInDoubt(Evaluator& evaluator, const TrialLog& log,
                               const TuneOptions& options, FinalRanking& ranking) {
  HONE_ASSIGN_OR_RETURN(std::optional<std::string> doubt,
                        DoubtAboutDefault(evaluator, log, options));
  if (doubt) {
    ranking = {.stop_reason = std::string(StopReasonName(StopReason::kDefaultInDoubt)),
               .notes = {*std::move(doubt)}};
  }
  return absl::OkStatus();
}

class Finals {
 public:
  Finals(const Space& space, Evaluator& evaluator, TrialLog& log, const TuneOptions& options)
      : space_(space),
        evaluator_(evaluator),
        log_(log),
        options_(options),
        verification_(*options.verification),
        audit_(evaluator, log, log.workload(), options) {}

  absl::StatusOr<FinalRanking> Hold(StopReason stop_reason) {
    FinalRanking ranking = {.space = space_.Signature(),
                            .stop_reason = std::string(StopReasonName(stop_reason)),
                            .elapsed_s = log_.elapsed_s()};
    if (const auto* standard = log_.DefaultEntry()) ranking.default_config = standard->trial.config;
    HONE_RETURN_IF_ERROR(MeasureIncumbents());
    for (bool any_fell = false; !ReferenceHasFallen(log_, options_); any_fell = true) {
      ranking.ranking.clear();
      ranking.ties = 0;
      ranking.finalists = ChooseFinalists(log_);
      if (ranking.finalists.empty()) break;
      ranking.basis = Basis(ranking.space, ranking.finalists);
      for (const Bindings& config : verification_.incumbents) {
        if (space_.Find(config)) Invite(log_.Find(config), ranking.finalists);
      }
      if (const FinalRanking* earlier = FindEarlier(ranking)) return *earlier;
      // Faults come in families, and an audit that finds one is quicker than a comparison.
      HONE_ASSIGN_OR_RETURN(bool all_stand,
                            any_fell ? RunAudit(audit_, ranking.finalists, log_) : true);
      if (!all_stand) continue;
      HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials, Compare(ranking.finalists));
      if (trials.size() < ranking.finalists.size()) continue;
      RankFinalists(trials, log_, verification_.incumbents, ranking);
      HONE_ASSIGN_OR_RETURN(all_stand, RunAudit(audit_, Shorten(ranking), log_));
      if (all_stand) break;
    }
    AddShapesAndNotes(ranking);
    HONE_RETURN_IF_ERROR(WithdrawIfInDoubt(evaluator_, log_, options_, ranking));
    // A doubt is not journalled, so that every later run finds it again.
    if (options_.journal != nullptr && !ranking.space.empty()) {
      HONE_RETURN_IF_ERROR(options_.journal->Append(ranking));
    }
    return ranking;
  }

 private:
  absl::Status MeasureIncumbents() {
    for (const Bindings& config : verification_.incumbents) {
      if (!log_.leader() || log_.Find(config) != nullptr || !space_.Find(config)) continue;
      HONE_ASSIGN_OR_RETURN(
          const std::vector<Trial> trials,
          Await(evaluator_, {{.configs = {config}, .workload = log_.workload()}}, options_));
      HONE_RETURN_IF_ERROR(log_.Add(trials.front()));
    }
    return absl::OkStatus();
  }

  std::string Basis(const std::string& space, const std::vector<Bindings>& finalists) const {
    Fingerprinter basis;
    basis.Add(kAuditVersion).Add(space).Add(log_.reference());
    basis.Add(options_.objective ? "objective" : "time");
    for (const Bindings& config : finalists) {
      basis.Add(ToString(config)).Add(absl::StrCat(log_.Find(config)->cost.value_or(0)));
    }
    // These decide at which other shapes the finalists must be right.
    if (const AuditScope& scope = verification_.audit; scope.other_shapes) {
      for (const std::string& name : scope.problem->exact) basis.Add(name);
      for (const Expression& constraint : scope.problem->space.constraints)
        basis.Add(constraint.text());
    }
    return basis.Add(absl::StrCat(log_.entries().size())).Finish();
  }

  const FinalRanking* FindEarlier(const FinalRanking& wanted) const {
    if (options_.journal == nullptr) return nullptr;
    const std::vector<FinalRanking>& finals = options_.journal->earlier().finals;
    const auto found =
        std::find_if(finals.rbegin(), finals.rend(), [&](const FinalRanking& earlier) {
          return earlier.basis == wanted.basis &&
                 std::ranges::all_of(wanted.finalists, [&](const Bindings& config) {
                   return Contains(earlier.finalists, config);
                 });
        });
    return found == finals.rend() ? nullptr : &*found;
  }

  absl::StatusOr<std::vector<Trial>> Interleave(std::vector<Bindings> configs) {
    return Await(
        evaluator_,
        {{.kind = Request::Kind::kCompare,
          .configs = std::move(configs),
          .workload = log_.workload(),
          .compare_seconds = 0.75 * absl::ToDoubleSeconds(FinalsReserve(options_.budget))}},
        options_);
  }

  // The new trials of those that still work.
  absl::StatusOr<std::vector<Trial>> Compare(const std::vector<Bindings>& finalists) {
    HONE_ASSIGN_OR_RETURN(std::vector<Trial> trials, Interleave(finalists));
    for (Trial& trial : trials) {
      if (trial.ok()) continue;
      // Whatever ends a comparison ends it for all, so each is judged again alone.
      HONE_ASSIGN_OR_RETURN(const std::vector<Trial> alone, Interleave({trial.config}));
      trial = alone.front();
      if (!trial.ok()) HONE_RETURN_IF_ERROR(log_.Add(trial));
    }
    std::erase_if(trials, [](const Trial& trial) { return !trial.ok(); });
    return trials;
  }

  // An audit is costly, so only the best few stay, and the default. Returns those that stay.
  std::vector<Bindings> Shorten(FinalRanking& ranking) const {
    ranking.ties = std::min(ranking.ties, kFinalistsKept - 1);
    std::vector<Bindings> configs;
    for (Trial& trial : std::exchange(ranking.ranking, {})) {
      if (std::ssize(configs) >= kFinalistsKept && trial.config != ranking.default_config) continue;
      configs.push_back(trial.config);
      ranking.ranking.push_back(std::move(trial));
    }
    return configs;
  }

  void AddShapesAndNotes(FinalRanking& ranking) const {
    if (ranking.ranking.empty()) return;
    if (const std::optional<std::string> note =
            options_.objective ? std::nullopt : NoiseNote(ranking.ranking)) {
      ranking.notes.push_back(*note);
    }
    if (!verification_.audit.other_shapes) return;
    ranking.verified_shapes = audit_.ShapesPassedBy(ranking.ranking.front().config);
    if (ranking.verified_shapes.empty()) {
      ranking.notes.push_back(
          absl::StrCat("The result holds for this exact shape only, since ",
                       audit_.obstacle().value_or(
                           "the constraints admit the winner at no other shape that was tried"),
                       "."));
      return;
    }
    // The decision will serve the bucket, where a runner-up that ran nowhere else has no place.
    for (size_t place = ranking.ranking.size(); place-- > 1;) {
      if (!audit_.ShapesPassedBy(ranking.ranking[place].config).empty()) continue;
      ranking.ranking.erase(ranking.ranking.begin() + static_cast<ptrdiff_t>(place));
      if (std::cmp_less_equal(place, ranking.ties)) --ranking.ties;
    }
  }

  const Space& space_;
  Evaluator& evaluator_;
  TrialLog& log_;
  const TuneOptions& options_;
  const Verification& verification_;
  Audit audit_;
};

}  // namespace

absl::StatusOr<FinalRanking> HoldFinals(const Space& space, Evaluator& evaluator, TrialLog& log,
                                        StopReason stop_reason, const TuneOptions& options) {
  return Finals(space, evaluator, log, options).Hold(stop_reason);
}

absl::StatusOr<FinalRanking> AuditBest(Evaluator& evaluator, TrialLog& log, TuneOptions options) {
  options.interrupt = nullptr;
  Audit audit(evaluator, log, log.workload(), options, Audit::Reach::kOwnShape);
  FinalRanking ranking;
  // The user is waiting, so it soon gives up.
  for (int tries = 0; tries < kFinalistsKept && log.best() != nullptr && ranking.ranking.empty();
       ++tries) {
    HONE_ASSIGN_OR_RETURN(const bool stands, RunAudit(audit, {log.best()->trial.config}, log));
    if (stands) ranking.ranking = {log.best()->trial};
  }
  HONE_RETURN_IF_ERROR(WithdrawIfInDoubt(evaluator, log, options, ranking));
  return ranking;
}

}  // namespace hone
