#ifndef HONE_CACHE_TRIAL_H_
#define HONE_CACHE_TRIAL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hone/cache/specialization_ids.h"
#include "hone/space/name_map.h"
#include "hone/space/value.h"

namespace hone {

enum class TrialStatus : uint8_t {
  kOk,
  kCompileFailed,
  kLaunchFailed,
  kWrongOutput,
  kOutOfBounds,
  kCrashed,
  kTimedOut,
};

// "ok", "compile_failed", ...
std::string_view StatusName(TrialStatus status);
std::optional<TrialStatus> StatusNamed(std::string_view name);

// What became of one configuration. A bad candidate is a value, not an error.
struct Trial {
  Bindings config;
  TrialStatus status = TrialStatus::kOk;
  double time_ms = 0;  // Of one run of all its launches, if ok.
  // Half the width of the 95% confidence interval of time_ms; 0 where there is none.
  double margin_ms = 0;
  int samples = 0;
  std::string reason;  // Why it failed.
  // The cause lay outside the configuration, such as memory, so the next run tries it again.
  bool transient = false;
  double timeout_s = 0;  // The limit that a timed-out trial ran into.
  // Fingerprint of the reference and tolerances that its output was checked against.
  std::string reference;
  double compile_ms = 0;  // Wall time spent compiling.
  double measure_ms = 0;  // Wall time spent checking and timing.
  double elapsed_s = 0;   // When it ended, in search time over all runs of its journal.
  // Named numbers besides the time, such as "energy_j" or "registers".
  NameMap<double> measurements;
  // The other shape at which it failed, as a finalist. Empty if it passed, or failed at its own.
  Bindings failed_shape;
  std::vector<SpecializationIds> specialization_ids;  // Of its shaders. Only finalists have them.

  bool ok() const { return status == TrialStatus::kOk; }
  friend bool operator==(const Trial&, const Trial&) = default;
};

// Leaves each configuration its first place and its last trial.
void KeepLatest(std::vector<Trial>& trials);

}  // namespace hone

#endif  // HONE_CACHE_TRIAL_H_
