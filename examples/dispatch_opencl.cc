// Launches a tuned y += a x on an application's own OpenCL context, queue and buffers.
// Usage: dispatch_opencl saxpy/saxpy.toml

#include <iostream>
#include <vector>

#include "absl/log/check.h"
#include "hone/backends/opencl/opencl_backend.h"
#include "hone/problem/problem_file.h"
#include "hone/runtime/dispatcher.h"

int main(int argc, char** argv) {
  QCHECK(argc == 2) << "usage: dispatch_opencl saxpy/saxpy.toml";
  // What the application has already.
  cl_platform_id platform = nullptr;
  cl_device_id gpu = nullptr;
  QCHECK_EQ(clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS) << "there is no OpenCL driver";
  QCHECK_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &gpu, nullptr), CL_SUCCESS);
  cl_context context = clCreateContext(nullptr, 1, &gpu, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, gpu, 0, nullptr);
  constexpr int64_t kLength = 10'000;
  constexpr size_t kBytes = kLength * sizeof(float);
  std::vector<float> values(kLength, 1);
  cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes, values.data(), nullptr);
  cl_mem y = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes, values.data(), nullptr);

  const auto device = hone::AdoptOpenClDevice(context, queue).value();
  const hone::DispatchOptions options = {.arguments = {"a", "x", "y"},
                                         .tuning = {.max_tuning_time = absl::Seconds(1)}};
  const auto saxpy =
      hone::Dispatcher::Create(hone::ReadProblem(argv[1]).value(), *device, options).value();
  // The first call tunes, unless an earlier run has.
  CHECK_OK(saxpy->Launch(
      queue, {kLength},
      {hone::Scalar::Of(2.F), hone::BufferView{x, 0, kBytes}, hone::BufferView{y, 0, kBytes}}));

  clEnqueueReadBuffer(queue, y, CL_TRUE, 0, kBytes, values.data(), 0, nullptr, nullptr);
  std::cout << "y = " << values.back() << " with " << ToString(*saxpy->Find({kLength}))
            << ", tunings: " << saxpy->counters().tunings << "\n";
  clReleaseMemObject(x);
  clReleaseMemObject(y);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
