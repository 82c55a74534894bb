#include "hone/tuner/search/finals.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/keys/fingerprint.h"
#include "hone/tuner/search/await.h"
#include "hone/tuner/search/stop_rule.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMostFinalists = 8;
// So that there are runners-up to fall back on.
constexpr size_t kFewestFinalists = 3;

// The search's few samples do not misjudge a time by more than this.
constexpr double kFinalistMargin = 0.15;
// A smaller difference does not last from one process to the next, however many samples show it.
constexpr double kSmallestDifference = 0.003;
// A wide interval must not make a tie, and so a winner, of a default that is clearly slower.
constexpr double kLargestTie = 0.05;

std::vector<Bindings> ChooseFinalists(const TrialLog& log,
                                      const std::vector<Bindings>& incumbents) {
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
  const auto invite = [&](const TrialLog::Entry* entry) {
    if (!finalists.empty() && entry != nullptr && entry->cost &&
        std::ranges::find(finalists, entry->trial.config) == finalists.end()) {
      finalists.push_back(entry->trial.config);
    }
  };
  invite(log.DefaultEntry());
  for (const Bindings& config : incumbents) invite(log.Find(config));
  return finalists;
}

class Finals {
 public:
  Finals(const Space& space, Evaluator& evaluator, TrialLog& log, const TuneOptions& options,
         TuneResult& result)
      : space_(space), evaluator_(evaluator), log_(log), options_(options), result_(result) {}

  absl::StatusOr<FinalRanking> Hold(StopReason stop_reason) {
    FinalRanking verdict = {.space = space_.Signature(),
                            .stop_reason = std::string(StopReasonName(stop_reason)),
                            .elapsed_s = log_.elapsed_s()};
    if (const auto* standard = log_.DefaultEntry()) verdict.default_config = standard->trial.config;
    HONE_RETURN_IF_ERROR(MeasureIncumbents());
    while (true) {
      const std::vector<Bindings> finalists =
          ChooseFinalists(log_, options_.verification->incumbents);
      result_.finalists = finalists;
      if (finalists.empty()) break;
      verdict.basis = Basis(verdict.space, finalists);
      if (const FinalRanking* earlier = FindEarlier(verdict.basis)) return *earlier;
      HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials, Compare(finalists));
      if (trials.size() < finalists.size()) continue;
      Rank(trials, verdict);
      HONE_ASSIGN_OR_RETURN(const bool all_passed,
                            VerifyElsewhere(Shorten(verdict), verdict.verified_shapes));
      if (all_passed) break;
      verdict.ranking.clear();
      verdict.ties = 0;
    }
    if (options_.journal != nullptr) HONE_RETURN_IF_ERROR(options_.journal->Append(verdict));
    return verdict;
  }

 private:
  absl::Status MeasureIncumbents() {
    for (const Bindings& config : options_.verification->incumbents) {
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
    basis.Add(space).Add(log_.reference()).Add(options_.objective ? "objective" : "time");
    for (const Bindings& config : finalists) {
      basis.Add(ToString(config)).Add(absl::StrCat(log_.Find(config)->cost.value_or(0)));
      for (const FurtherShape& further : options_.verification->further_shapes) {
        if (further.admits(config)) basis.Add(ToString(further.shape));
      }
    }
    return basis.Add(absl::StrCat(log_.entries().size())).Finish();
  }

  const FinalRanking* FindEarlier(const std::string& basis) const {
    if (options_.journal == nullptr) return nullptr;
    const std::vector<FinalRanking>& finals = options_.journal->earlier().finals;
    const auto found = std::ranges::find(finals, basis, &FinalRanking::basis);
    return found == finals.end() ? nullptr : &*found;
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

  // Each further shape may cost a compile, so with few compilers only the best few stay, and the
  // default. Returns those that stay.
  std::vector<Bindings> Shorten(FinalRanking& verdict) const {
    const int kept = std::max(kFewestKept, evaluator_.capacity());
    verdict.ties = std::min(verdict.ties, kept - 1);
    const TrialLog::Entry* standard = log_.DefaultEntry();
    std::vector<Bindings> configs;
    for (Trial& trial : std::exchange(verdict.ranking, {})) {
      if (std::ssize(configs) >= kept &&
          (standard == nullptr || trial.config != standard->trial.config))
        continue;
      configs.push_back(trial.config);
      verdict.ranking.push_back(std::move(trial));
    }
    return configs;
  }

  // The finalists that fail at this shape. An error if the problem itself does not work there.
  absl::StatusOr<std::vector<Trial>> FailuresAt(const FurtherShape& further,
                                                const std::vector<Bindings>& finalists) {
    std::set<std::string>& passed = passed_[ToString(further.shape)];
    std::vector<Bindings> unverified = finalists;
    std::erase_if(unverified, [&](const Bindings& config) {
      return !further.admits(config) || passed.contains(ToString(config));
    });
    std::vector<Trial> failures;
    if (unverified.empty()) return failures;
    const std::optional<Bindings>& reference = log_.workload()->reference_config;
    if (reference && !further.admits(*reference)) {
      return absl::FailedPreconditionError("the constraints rule the default out there");
    }
    HONE_ASSIGN_OR_RETURN(Workload workload, further.make_workload());
    workload.reference_config = reference;
    HONE_ASSIGN_OR_RETURN(
        std::vector<Trial> trials,
        AwaitVerification(evaluator_, unverified,
                          std::make_shared<const Workload>(std::move(workload)), options_));
    for (Trial& trial : trials) {
      if (trial.ok()) {
        passed.insert(ToString(trial.config));
      } else if (trial.transient || trial.config == reference) {
        return absl::FailedPreconditionError(trial.reason);
      } else {
        failures.push_back(std::move(trial));
      }
    }
    if (passed.empty() && !failures.empty()) {
      return absl::FailedPreconditionError(failures.front().reason);
    }
    return failures;
  }

  // Whether no finalist dropped out.
  absl::StatusOr<bool> VerifyElsewhere(const std::vector<Bindings>& finalists,
                                       std::vector<Bindings>& verified) {
    verified.clear();
    if (exact_only_) return true;
    for (const FurtherShape& further : options_.verification->further_shapes) {
      absl::StatusOr<std::vector<Trial>> failures = FailuresAt(further, finalists);
      if (absl::IsCancelled(failures.status())) return failures.status();
      if (!failures.ok()) {
        result_.notes.push_back(absl::StrCat(
            "The result holds for this exact shape only, since nothing ", "could be verified at ",
            ToString(further.shape), ": ", failures.status().message()));
        exact_only_ = true;
        verified.clear();
        return true;
      }
      for (Trial& trial : *failures) {
        trial.reason = absl::StrCat("at ", ToString(further.shape), ", which shares this shape's ",
                                    "bucket: ", trial.reason, " (if it is not meant to run there, ",
                                    "add a constraint, or list the shape value in `exact`)");
        HONE_RETURN_IF_ERROR(log_.AddFailureElsewhere(std::move(trial)));
      }
      if (!failures->empty()) return false;
      if (!passed_[ToString(further.shape)].empty()) verified.push_back(further.shape);
    }
    return true;
  }

  void Rank(const std::vector<Trial>& trials, FinalRanking& verdict) const {
    struct Score {
      const Trial* trial;
      bool barred;  // A default outside the filter is there for comparison only.
      double cost;
      double margin;
    };
    std::vector<Score> scores;
    for (const Trial& trial : trials) {
      const TrialLog::Entry& entry = *log_.Find(trial.config);
      const double cost = log_.CostOf(trial).value_or(entry.cost.value_or(0));
      const double margin = trial.time_ms > 0 ? trial.margin_ms / trial.time_ms : 0;
      scores.push_back({&trial, !entry.point, cost, std::abs(cost) * margin});
    }
    std::ranges::stable_sort(
        scores, {}, [](const Score& score) { return std::pair(score.barred, score.cost); });
    const auto ties = [fastest = scores.front()](const Score& score) {
      return !score.barred &&
             score.cost - fastest.cost <= std::clamp(std::hypot(score.margin, fastest.margin),
                                                     kSmallestDifference * std::abs(fastest.cost),
                                                     kLargestTie * std::abs(fastest.cost));
    };
    const auto beaten = std::stable_partition(scores.begin(), scores.end(), ties);
    verdict.ties = static_cast<int>(beaten - scores.begin()) - 1;
    if (const TrialLog::Entry* standard = log_.DefaultEntry()) {
      std::stable_partition(scores.begin(), beaten, [&](const Score& score) {
        return score.trial->config == standard->trial.config;
      });
    }
    for (const Score& score : scores) {
      verdict.ranking.push_back(*score.trial);
      verdict.ranking.back().elapsed_s = log_.Find(score.trial->config)->trial.elapsed_s;
    }
  }

  const Space& space_;
  Evaluator& evaluator_;
  TrialLog& log_;
  const TuneOptions& options_;
  TuneResult& result_;
  std::map<std::string, std::set<std::string>> passed_;  // Configurations by further shape.
  bool exact_only_ = false;
};

}  // namespace

absl::StatusOr<FinalRanking> HoldFinals(const Space& space, Evaluator& evaluator, TrialLog& log,
                                        StopReason stop_reason, const TuneOptions& options,
                                        TuneResult& result) {
  return Finals(space, evaluator, log, options, result).Hold(stop_reason);
}

}  // namespace hone
