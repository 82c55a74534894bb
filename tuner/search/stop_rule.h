#ifndef HONE_TUNER_SEARCH_STOP_RULE_H_
#define HONE_TUNER_SEARCH_STOP_RULE_H_

#include <cstdint>
#include <optional>

#include "absl/time/time.h"
#include "hone/space/space.h"
#include "hone/strategies/convergence.h"
#include "hone/tuner/search/trial_log.h"
#include "hone/tuner/tune_options.h"
#include "hone/tuner/tune_result.h"

namespace hone {

// The part of a time budget that is kept for timing the finalists.
absl::Duration FinalsReserve(const Budget& budget);

// Holds a search to its budget.
class StopRule {
 public:
  StopRule(const Space& space, const TrialLog& log, const TuneOptions& options);

  void Add(std::optional<double> cost) { convergence_.Add(cost); }

  // Why no further trial may start, given how many have started and are not in the log yet.
  // Outdated trials are `redone` whatever earlier runs have spent, or a finished search could not
  // be verified again.
  std::optional<StopReason> Check(int64_t unlogged, bool redone) const;

  // How many more trials may start.
  int64_t TrialsLeft(int64_t unlogged) const;
  // Whether trials that have started must be given up.
  bool OutOfTime(bool redone) const;
  double FractionDone() const;

 private:
  absl::Duration Spent(bool redone) const;

  const Space& space_;
  const TrialLog& log_;
  const TuneOptions& options_;
  ConvergenceRule convergence_;
  bool converged_earlier_ = false;
};

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_STOP_RULE_H_
