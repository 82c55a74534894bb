#ifndef HONE_BACKENDS_LINKED_ALL_BACKENDS_H_
#define HONE_BACKENDS_LINKED_ALL_BACKENDS_H_

#include <vector>

#include "hone/backends/device.h"
#include "hone/backends/opencl/opencl_backend.h"
#include "hone/backends/vulkan/vulkan_backend.h"

// A machine with no CUDA headers builds the rest.
#ifdef HONE_HAS_CUDA
#include "hone/backends/cuda/cuda_backend.h"
#endif

namespace hone {

// Vulkan is first because it opens and compiles several times faster than OpenCL.
inline std::vector<const Backend*> AllBackends() {
  std::vector<const Backend*> backends = {&VulkanBackend(), &OpenClBackend()};
#ifdef HONE_HAS_CUDA
  backends.push_back(&CudaBackend());
#endif
  return backends;
}

}  // namespace hone

#endif  // HONE_BACKENDS_LINKED_ALL_BACKENDS_H_
