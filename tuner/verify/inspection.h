#ifndef HONE_TUNER_VERIFY_INSPECTION_H_
#define HONE_TUNER_VERIFY_INSPECTION_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "hone/cache/trial.h"
#include "hone/tuner/verify/testbed.h"

namespace hone {

// What a launch left in a testbed's buffers.
struct Finding {
  TrialStatus status = TrialStatus::kOk;
  std::string reason;
  double time_ms = 0;

  bool ok() const { return status == TrialStatus::kOk; }
};

// Looks for what is wrong whatever the outputs should be: a write outside these buffers or the
// executable's scratch, or a change to a read-only input.
absl::StatusOr<Finding> FindDamage(Testbed& testbed, const BoundExecutable& executable,
                                   std::span<const Testbed::Slot* const> slots);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_INSPECTION_H_
