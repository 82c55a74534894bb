#ifndef HONE_BACKENDS_CUDA_DESCRIBE_H_
#define HONE_BACKENDS_CUDA_DESCRIBE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device_info.h"

namespace hone::cuda {

// Starts the driver. Empty where there is no driver or no GPU, and an error where NVRTC is missing.
absl::StatusOr<std::vector<DeviceInfo>> DescribeDevices();

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_DESCRIBE_H_
