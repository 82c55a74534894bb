#ifndef HONE_TUNER_TIMING_CLOCK_PROBE_H_
#define HONE_TUNER_TIMING_CLOCK_PROBE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/tuner/timing/stopwatch.h"

namespace hone {

// A chain of dependent instructions, whose time follows the core clock and nothing else.
struct ClockProbe {
  static absl::StatusOr<ClockProbe> Create(Device& device);

  std::unique_ptr<Kernel> kernel;
  std::unique_ptr<Buffer> result;
  Routine routine;
};

}  // namespace hone

#endif  // HONE_TUNER_TIMING_CLOCK_PROBE_H_
