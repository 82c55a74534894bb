#ifndef HONE_BACKENDS_OPENCL_DESCRIBE_H_
#define HONE_BACKENDS_OPENCL_DESCRIBE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device_info.h"
#include "hone/backends/opencl/cl.h"

namespace hone::opencl {

// The devices of all platforms that can compile. A device's place here is its index.
absl::StatusOr<std::vector<cl_device_id>> AllDevices();

DeviceInfo DescribeDevice(cl_device_id device, int index);

bool IsNvidiaDriver(cl_device_id device);

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_DESCRIBE_H_
