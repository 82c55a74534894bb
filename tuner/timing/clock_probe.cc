#include "hone/tuner/timing/clock_probe.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr std::string_view kOpenClHead =
    "__kernel void clock_probe(uint rounds, __global uint* result) {";

constexpr std::string_view kGlslHead = R"(#version 450
layout(local_size_x = 1) in;
layout(push_constant) uniform Scalars { uint rounds; };
layout(binding = 0) buffer Result { uint result[]; };
void main() {)";

constexpr std::string_view kBody = R"(
  uint x = rounds;
  for (uint i = 0u; i < rounds; ++i) x = (x ^ (x >> 7)) * 1664525u;
  result[0] = x;
}
)";

}  // namespace

absl::StatusOr<ClockProbe> ClockProbe::Create(Device& device) {
  const DeviceInfo& info = device.info();
  const std::string_view head = info.adapter.api == Api::kOpenCl ? kOpenClHead : kGlslHead;
  ClockProbe clock_probe;
  HONE_ASSIGN_OR_RETURN(
      clock_probe.kernel,
      device.Compile({.name = "clock_probe",
                      .code = std::make_shared<const std::string>(absl::StrCat(head, kBody)),
                      .entry = "clock_probe"}));
  HONE_ASSIGN_OR_RETURN(clock_probe.result, device.Allocate(sizeof(uint32_t)));
  // A round takes some 7 ns, and the whole should take 50 us or 20 ticks.
  const auto rounds = static_cast<uint32_t>(std::max(7000.0, 3 * info.timer_tick_ns));
  clock_probe.routine.launches = {
      LaunchCommand{.kernel = clock_probe.kernel.get(),
                    .arguments = {Scalar::Of(rounds), clock_probe.result->view()}}};
  return clock_probe;
}

}  // namespace hone
