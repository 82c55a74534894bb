#ifndef HONE_TUNER_SEARCH_SEARCH_H_
#define HONE_TUNER_SEARCH_SEARCH_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/space/space.h"
#include "hone/strategies/strategy.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/search/stop_rule.h"
#include "hone/tuner/search/trial_log.h"
#include "hone/tuner/tune_result.h"

namespace hone {

// The loop: fills the evaluator, takes a result, logs it, tells the strategy, checks the budget.
class Search {
 public:
  Search(const Space& space, Strategy& strategy, Evaluator& evaluator, TrialLog& log,
         const TuneOptions& options);

  // Leaves the evaluator idle. kCancelled if the user interrupts.
  absl::StatusOr<StopReason> Run();

  const std::vector<std::string>& notes() const { return notes_; }

 private:
  int64_t unlogged() const { return std::ssize(in_flight_) + std::ssize(mismatches_); }
  bool HasWaitedLongEnough() const;
  bool IsTaken(const Bindings& config) const;
  void TellStrategy();
  std::vector<Bindings> Propose(int64_t count);
  absl::Status FindLeader();
  absl::Status Submit(Bindings config, bool redone, bool leads);
  absl::Status Fill();
  absl::Status Collect();
  absl::Status Drain();
  void Withdraw();
  absl::Status Accept(Trial trial);
  absl::Status AcceptMismatches();
  absl::Status CompareMismatches();

  const Space& space_;
  Strategy& strategy_;
  Evaluator& evaluator_;
  TrialLog& log_;
  const TuneOptions& options_;
  StopRule stop_rule_;

  std::deque<Bindings> outdated_;
  std::deque<Bindings> withdrawn_;  // Proposed, but to be submitted again.
  struct InFlight {
    Bindings config;
    bool redone;
  };
  std::map<uint64_t, InFlight> in_flight_;  // By the ids of their requests, so oldest first.
  absl::flat_hash_set<Bindings> configs_in_flight_;
  uint64_t submitted_ = 0;
  size_t told_ = 0;
  std::optional<StopReason> stop_reason_;
  absl::Time last_answer_;

  // While nothing has agreed with the default, trials whose output differs are held back, since
  // the default may be the wrong one.
  bool reference_trusted_ = true;
  std::vector<Trial> mismatches_;
  std::vector<std::string> notes_;
};

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_SEARCH_H_
