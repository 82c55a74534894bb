#ifndef HONE_BACKENDS_CUDA_STANDARD_HEADERS_H_
#define HONE_BACKENDS_CUDA_STANDARD_HEADERS_H_

#include <span>

namespace hone::cuda {

// Kernels that were written for nvcc include C's standard headers, which NVRTC lacks. It has their
// functions built in, so these declare only the types and the constants.
struct StandardHeader {
  const char* name;
  const char* text;
};
std::span<const StandardHeader> StandardHeaders();

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_STANDARD_HEADERS_H_
