#ifndef HONE_BACKENDS_CUDA_COMPILER_H_
#define HONE_BACKENDS_CUDA_COMPILER_H_

#include "absl/status/statusor.h"
#include "hone/backends/cuda/compiled_kernel.h"
#include "hone/backends/device_info.h"
#include "hone/backends/kernel_source.h"

namespace hone::cuda {

// Compiles CUDA C++ with NVRTC, and passes PTX and binaries on as they are. It needs no driver.
absl::StatusOr<CompiledKernel> Compile(const DeviceInfo& device, const KernelSource& source);

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_COMPILER_H_
