#ifndef HONE_BACKENDS_OPENCL_OPENCL_BACKEND_H_
#define HONE_BACKENDS_OPENCL_OPENCL_BACKEND_H_

#include <memory>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/cl.h"

namespace hone {

// The devices of every installed OpenCL platform.
const Backend& OpenClBackend();

// The device behind an application's queue, in its context, so that a BufferView can hold the
// application's cl_mem. Retains both. Write, Read and Run first wait for the queue's earlier work.
// The queue may be out of order, and needs no profiling.
absl::StatusOr<std::unique_ptr<Device>> AdoptOpenClDevice(cl_context context,
                                                          cl_command_queue queue);

}  // namespace hone

#endif  // HONE_BACKENDS_OPENCL_OPENCL_BACKEND_H_
