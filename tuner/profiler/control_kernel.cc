#include "hone/tuner/profiler/control_kernel.h"

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "hone/backends/portable_kernel.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::StatusOr<ControlKernel> ControlKernel::Create(Device& device) {
  const std::string body = absl::StrCat("result[0] = value + ",
                                        static_cast<uint32_t>(absl::GetCurrentTimeNanos()), "u;");
  const PortableKernel source = {.name = "control",
                                 .scalars = {{"uint", "value"}},
                                 .buffers = {{"uint", "result", /*is_written=*/true}},
                                 .body = body};
  ControlKernel control;
  HONE_ASSIGN_OR_RETURN(control.kernel,
                        device.Compile(source.SourceFor(device.info().adapter.api)));
  HONE_ASSIGN_OR_RETURN(control.result, device.Allocate(sizeof(uint32_t)));
  return control;
}

}  // namespace hone
