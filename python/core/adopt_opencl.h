#ifndef HONE_PYTHON_CORE_ADOPT_OPENCL_H_
#define HONE_PYTHON_CORE_ADOPT_OPENCL_H_

#include <bit>
#include <cstdint>

#include "hone/backends/opencl/opencl_backend.h"

namespace hone::python {

// PyOpenCL gives its handles as integers.
inline auto AdoptOpenClHandles(uintptr_t context, uintptr_t queue) {
  return AdoptOpenClDevice(std::bit_cast<cl_context>(context),
                           std::bit_cast<cl_command_queue>(queue));
}

}  // namespace hone::python

#endif  // HONE_PYTHON_CORE_ADOPT_OPENCL_H_
