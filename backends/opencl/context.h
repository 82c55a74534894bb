#ifndef HONE_BACKENDS_OPENCL_CONTEXT_H_
#define HONE_BACKENDS_OPENCL_CONTEXT_H_

#include <cstdint>

#include "hone/backends/device_health.h"
#include "hone/backends/device_info.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/type_probe.h"

namespace hone::opencl {

// What a device shares with its kernels and buffers.
struct Context {
  OwnedContext handle;
  cl_device_id device = nullptr;
  DeviceInfo info;
  uint64_t view_alignment = 1;
  bool is_nvidia = false;
  DeviceHealth health;
  mutable QuestionMemory questions;
};

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_CONTEXT_H_
