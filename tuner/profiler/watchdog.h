#ifndef HONE_TUNER_PROFILER_WATCHDOG_H_
#define HONE_TUNER_PROFILER_WATCHDOG_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/problem/plan.h"
#include "hone/tuner/timing/stopwatch.h"

// Most drivers reset the GPU when one submission takes long, which every program on it suffers.

namespace hone {

// How long a submission may take, if there is such a limit. No API tells, so it goes by the vendor.
// $HONE_WATCHDOG overrides it with a time, such as 10s, or with "off".
std::optional<absl::Duration> WatchdogLimit(const DeviceInfo& device);

// What to add to the reason of a failure that the watchdog may explain.
std::string WatchdogAdvice(absl::Duration limit);

// Gives each timer a submission of its own.
CommandRunner InShortSubmissions(CommandRunner run);

// Whether some of the workgroups do only their own share of the work. They may not if the kernel
// reads the size of its grid, or takes its work from a counter.
bool CanRunInPart(const PlannedLaunch& launch);

// Runs ever larger parts of the launch at `position`, each after the commands before it, until it
// is clear whether all of it would end within `limit`. If not, the error is kFailedPrecondition.
absl::Status CheckEndsInTime(const CommandRunner& run, std::span<const Command> commands,
                             size_t position, absl::Duration limit);

}  // namespace hone

#endif  // HONE_TUNER_PROFILER_WATCHDOG_H_
