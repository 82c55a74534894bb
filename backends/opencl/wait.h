#ifndef HONE_BACKENDS_OPENCL_WAIT_H_
#define HONE_BACKENDS_OPENCL_WAIT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "hone/backends/opencl/cl.h"

namespace hone::opencl {

enum class WaitStyle : uint8_t {
  kPoll,      // For GPUs, whose drivers may deliver a callback milliseconds late.
  kCallback,  // For CPUs, where polling would take a core from the kernel that is being timed.
};

// clWaitForEvents with a timeout. The event's queue must have been flushed.
absl::Status Wait(cl_event event, absl::Duration timeout, WaitStyle style);

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_WAIT_H_
