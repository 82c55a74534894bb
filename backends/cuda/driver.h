#ifndef HONE_BACKENDS_CUDA_DRIVER_H_
#define HONE_BACKENDS_CUDA_DRIVER_H_

#include <cuda.h>

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace hone::cuda {

// cuda.h turns most of these names into those of their latest versions.
// clang-format off
#define HONE_CUDA_FUNCTIONS(F) \
  F(cuArray3DCreate) F(cuArrayDestroy) F(cuCtxGetCurrent) F(cuCtxGetDevice) F(cuCtxPopCurrent) \
  F(cuCtxPushCurrent) F(cuDeviceGet) F(cuDeviceGetAttribute) F(cuDeviceGetCount) \
  F(cuDeviceGetName) F(cuDeviceGetUuid) F(cuDevicePrimaryCtxRelease) F(cuDevicePrimaryCtxRetain) \
  F(cuDeviceTotalMem) F(cuDriverGetVersion) F(cuEventCreate) F(cuEventDestroy) F(cuEventRecord) \
  F(cuFuncGetAttribute) F(cuFuncGetName) F(cuFuncGetParamInfo) F(cuFuncSetAttribute) \
  F(cuGetErrorName) F(cuGetErrorString) F(cuInit) F(cuLaunchKernel) F(cuLaunchKernelEx) \
  F(cuMemAlloc) F(cuMemFree) F(cuMemFreeHost) F(cuMemHostAlloc) F(cuMemcpy3DAsync) \
  F(cuMemcpyDtoDAsync) F(cuMemcpyDtoHAsync) F(cuMemcpyHtoDAsync) F(cuMemsetD32Async) \
  F(cuMemsetD8Async) F(cuModuleEnumerateFunctions) F(cuModuleGetFunction) \
  F(cuModuleGetFunctionCount) F(cuModuleGetGlobal) F(cuModuleLoadDataEx) F(cuModuleUnload) \
  F(cuOccupancyMaxActiveBlocksPerMultiprocessor) F(cuOccupancyMaxActiveClusters) \
  F(cuStreamCreate) F(cuStreamDestroy) F(cuStreamIsCapturing) F(cuStreamQuery) \
  F(cuStreamSynchronize) F(cuSurfObjectCreate) F(cuSurfObjectDestroy) F(cuTensorMapEncodeTiled) \
  F(cuTexObjectCreate) F(cuTexObjectDestroy) F(cuThreadExchangeStreamCaptureMode)
// clang-format on

// NVIDIA's driver, loaded for good.
struct Driver {
  // kNotFound where there is none, and kUnavailable if it is too old. It does not call cuInit.
  static absl::StatusOr<const Driver*> Load();

  // With the code that device.h gives such a failure.
  absl::Status Error(CUresult result, std::string_view action) const;
  absl::Status ToStatus(CUresult result, std::string_view action) const {
    return result == CUDA_SUCCESS ? absl::OkStatus() : Error(result, action);
  }

  int cuda_version = 0;  // Such as 13000.
  std::string release;   // Such as "580.65.06".

#define HONE_DECLARE(name) decltype(&::name) name = nullptr;
  HONE_CUDA_FUNCTIONS(HONE_DECLARE)
#undef HONE_DECLARE
  // By its first name, since drivers before CUDA 12.8 lack the second.
  CUresult (*event_elapsed_time)(float*, CUevent, CUevent) = nullptr;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_DRIVER_H_
