#include "hone/tuner/search/stop_rule.h"

#include <algorithm>
#include <limits>

#include "absl/time/clock.h"

namespace hone {
namespace {

// About what the audit of the finalists costs.
constexpr int kTrialsInAnAudit = 8;

}  // namespace

absl::Duration FinalsReserve(const Budget& budget) {
  return std::min(budget.max_time.value_or(absl::InfiniteDuration()) / 5, absl::Seconds(2));
}

StopRule::StopRule(const Space& space, const TrialLog& log, const TuneOptions& options)
    : space_(space), log_(log), options_(options), convergence_(space) {
  for (const TrialLog::Entry& entry : log.entries()) convergence_.Add(entry.cost);
  if (options.journal == nullptr || options.journal->earlier().finals.empty()) return;
  const std::string signature = space.Signature();
  bool searched_before = false;
  for (const FinalRanking& verdict : options.journal->earlier().finals) {
    if (verdict.space != signature) continue;
    searched_before = true;
    // Trials that were in flight when it converged may have moved the rule on.
    converged_earlier_ |= verdict.stop_reason == StopReasonName(StopReason::kConverged);
  }
  if (!searched_before) convergence_.Restart();
}

std::optional<StopReason> StopRule::Check(int64_t unlogged, bool redone) const {
  const Budget& budget = options_.budget;
  if (options_.interrupted()) return StopReason::kInterrupted;
  if (TrialsLeft(unlogged) == 0) return StopReason::kMaxTrials;
  if (OutOfTime(redone)) return StopReason::kMaxTime;
  if (redone) return std::nullopt;
  if (budget.target_ms && log_.best() != nullptr &&
      log_.best()->trial.time_ms <= budget.target_ms) {
    return StopReason::kTarget;
  }
  if (budget.until_converged && (converged_earlier_ || convergence_.converged())) {
    return StopReason::kConverged;
  }

  return std::nullopt;
}

int64_t StopRule::TrialsLeft(int64_t unlogged) const {
  const int64_t limit = options_.budget.max_trials.value_or(std::numeric_limits<int64_t>::max());
  return std::max<int64_t>(0, limit - log_.size() - unlogged);
}

absl::Duration StopRule::Spent(bool redone) const {
  if (redone || options_.budget.time_starts_now) return absl::Now() - options_.started;
  return absl::Seconds(log_.elapsed_s());
}

bool StopRule::OutOfTime(bool redone) const {
  // However short the budget, the first trial gets its chance.
  if (!options_.budget.max_time || log_.size() == 0) return false;
  const absl::Duration spent = Spent(redone);
  if (!options_.verification) return spent >= *options_.budget.max_time;
  // The audit is never cut short.
  const absl::Duration reserve =
      std::max(FinalsReserve(options_.budget), kTrialsInAnAudit * log_.time_per_trial());
  return spent >= *options_.budget.max_time - std::min(reserve, *options_.budget.max_time / 2);
}

double StopRule::FractionDone() const {
  const Budget& budget = options_.budget;
  const auto trials = static_cast<double>(log_.size());
  double fraction = 0;
  if (space_.size()) fraction = trials / static_cast<double>(*space_.size());
  if (budget.max_trials) {
    fraction = std::max(fraction, trials / static_cast<double>(*budget.max_trials));
  }
  if (budget.max_time) {
    fraction = std::max(fraction, absl::FDivDuration(Spent(false), *budget.max_time));
  }
  return std::min(fraction, 1.0);
}

}  // namespace hone
