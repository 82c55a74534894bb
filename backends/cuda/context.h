#ifndef HONE_BACKENDS_CUDA_CONTEXT_H_
#define HONE_BACKENDS_CUDA_CONTEXT_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>

#include "absl/status/status.h"
#include "hone/backends/cuda/driver.h"
#include "hone/backends/device.h"
#include "hone/backends/device_health.h"
#include "hone/backends/device_info.h"

namespace hone::cuda {

class CudaImage;

// What a device shares with its kernels, buffers and images.
struct Context {
  // Also remembers a fault that sticks.
  absl::Status Note(CUresult result, std::string_view action) const {
    return health.Note(driver.ToStatus(result, action));
  }

  const Driver& driver;
  CUcontext handle = nullptr;
  DeviceInfo info;
  mutable DeviceHealth health;

  mutable std::mutex images_mutex;
  mutable std::map<void*, CudaImage*> images;  // Those that hone made, by their views' handles.
};

// Makes the context current on this thread, and leaves the application's as it was. Meanwhile the
// thread may allocate and load, even though some stream is being captured into a graph.
class ScopedContext {
 public:
  explicit ScopedContext(const Context& context)
      : driver_(context.driver),
        is_pushed_(driver_.cuCtxPushCurrent(context.handle) == CUDA_SUCCESS) {
    driver_.cuThreadExchangeStreamCaptureMode(&mode_);
  }
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;
  ~ScopedContext() {
    driver_.cuThreadExchangeStreamCaptureMode(&mode_);
    CUcontext popped = nullptr;
    if (is_pushed_) driver_.cuCtxPopCurrent(&popped);
  }

 private:
  const Driver& driver_;
  const bool is_pushed_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

inline CUdeviceptr AddressOf(const BufferView& view) {
  return reinterpret_cast<uintptr_t>(view.handle) + view.offset;
}

inline void* AsPointer(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_CONTEXT_H_
