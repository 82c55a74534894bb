#include "hone/tuner/timing/clock_probe.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "hone/backends/portable_kernel.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr std::string_view kBody = R"(
  uint x = rounds;
  for (uint i = 0u; i < rounds; ++i) x = (x ^ (x >> 7)) * 1664525u;
  result[0] = x;
)";

}  // namespace

absl::StatusOr<ClockProbe> ClockProbe::Create(Device& device) {
  const DeviceInfo& info = device.info();
  const PortableKernel probe = {.name = "clock_probe",
                                .scalars = {{"uint", "rounds"}},
                                .buffers = {{"uint", "result", /*is_written=*/true}},
                                .body = kBody};
  ClockProbe clock_probe;
  HONE_ASSIGN_OR_RETURN(clock_probe.kernel, device.Compile(probe.SourceFor(info.adapter.api)));
  HONE_ASSIGN_OR_RETURN(clock_probe.result, device.Allocate(sizeof(uint32_t)));
  // A round takes some 7 ns, and the whole should take 50 us or 20 ticks.
  const auto rounds = static_cast<uint32_t>(std::max(7000.0, 3 * info.timer_tick_ns));
  clock_probe.routine.launches = {
      LaunchCommand{.kernel = clock_probe.kernel.get(),
                    .arguments = {Scalar::Of(rounds), clock_probe.result->view()}}};
  return clock_probe;
}

}  // namespace hone
