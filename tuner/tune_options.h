#ifndef HONE_TUNER_TUNE_OPTIONS_H_
#define HONE_TUNER_TUNE_OPTIONS_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "hone/cache/journal.h"
#include "hone/cache/trial.h"
#include "hone/problem/problem.h"
#include "hone/space/space.h"
#include "hone/tuner/workload.h"

namespace hone {

// A search ends at the first of these, or when its strategy does. They count the journal's earlier
// runs too, so repeating a call measures nothing, and raising a limit goes on from there.
struct Budget {
  std::optional<int64_t> max_trials;
  std::optional<absl::Duration> max_time;
  std::optional<double> target_ms;  // A time that is good enough.
  bool until_converged = false;
  bool time_starts_now = false;  // Leaves earlier runs out of `max_time`.
};

// What the finalists are verified on, besides many launches of the search's own workload.
struct AuditScope {
  const Problem* problem = nullptr;  // Needed if either of the next two is set.
  bool other_shapes = false;
  bool other_inputs = false;
  DeviceFacts device;
  uint64_t bytes = 0;  // About how much device memory one workload takes.
  std::function<absl::StatusOr<Workload>(const Bindings& shape, const InputPattern&)> make_workload;
};

// What a search on a real device needs, and a replay does not.
struct Verification {
  Workload workload;
  std::string reference_fingerprint;  // Trials that were checked against another are run again.
  bool default_is_reference = false;
  // May lie outside the space. Without one, the first configuration that runs is the default.
  std::optional<Bindings> default_config;
  // Where that first configuration comes from, if pins have narrowed the search's own space.
  std::function<absl::StatusOr<Space>()> unpinned_space;
  AuditScope audit;
  // Stored winners that this search may replace. Those that are still in the space are timed in the
  // finals, whatever the budget.
  std::vector<Bindings> incumbents;
};

// The cost of a verified trial, where that is not its time. nullopt rules the trial out.
using Objective = std::function<std::optional<double>(const Trial&)>;

struct Progress {
  const Trial& latest;
  const Trial* best;  // Null until one has worked.
  int64_t trials;
  double fraction;  // Of the budget or the space, whichever ends first.
};

struct TuneOptions {
  Budget budget;
  // Without it there is no default and there are no finals: the best trial wins.
  std::optional<Verification> verification;
  Journal* journal = nullptr;
  bool retry_failures = false;
  // Trials that timed out under a shorter limit than this are run again.
  std::optional<absl::Duration> trial_timeout;
  Objective objective;
  std::function<void(const Progress&)> on_progress;
  // Once true, the search returns the best trial so far.
  const std::atomic<bool>* interrupt = nullptr;
  absl::Time started = absl::Now();

  bool interrupted() const { return interrupt != nullptr && interrupt->load(); }
};

}  // namespace hone

#endif  // HONE_TUNER_TUNE_OPTIONS_H_
