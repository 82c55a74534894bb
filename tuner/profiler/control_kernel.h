#ifndef HONE_TUNER_PROFILER_CONTROL_KERNEL_H_
#define HONE_TUNER_PROFILER_CONTROL_KERNEL_H_

#include <memory>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"

namespace hone {

// A trivial kernel that no driver's cache has, so that it fails only where any new kernel would.
struct ControlKernel {
  static absl::StatusOr<ControlKernel> Create(Device& device);

  LaunchCommand Launch() const {
    return {.kernel = kernel.get(), .arguments = {Scalar::Of(1U), result->view()}};
  }

  std::unique_ptr<Kernel> kernel;
  std::unique_ptr<Buffer> result;
};

}  // namespace hone

#endif  // HONE_TUNER_PROFILER_CONTROL_KERNEL_H_
