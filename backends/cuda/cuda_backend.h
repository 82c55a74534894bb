#ifndef HONE_BACKENDS_CUDA_CUDA_BACKEND_H_
#define HONE_BACKENDS_CUDA_CUDA_BACKEND_H_

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"

// What CUcontext, and both CUstream and cudaStream_t, point to. So this needs no header of
// NVIDIA's.
struct CUctx_st;
struct CUstream_st;

namespace hone {

// NVIDIA's GPUs, in their primary contexts. It loads the driver and NVRTC on first use.
const Backend& CudaBackend();

// The device behind an application's context, so that a BufferView can hold the application's
// device pointers. A null context stands for the calling thread's current one, which the runtime
// API and PyTorch set up on first use. The context must outlive the device.
//
// Write, Read and Run first wait for the earlier work of `stream`, which may be the null stream.
// With no stream they wait for nothing.
absl::StatusOr<std::unique_ptr<Device>> AdoptCudaDevice(CUctx_st* context,
                                                        std::optional<CUstream_st*> stream);

}  // namespace hone

#endif  // HONE_BACKENDS_CUDA_CUDA_BACKEND_H_
