#ifndef HONE_BACKENDS_OPENCL_HANDLES_H_
#define HONE_BACKENDS_OPENCL_HANDLES_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "hone/backends/opencl/cl.h"

namespace hone::opencl {

template <auto Release>
struct Releaser {
  void operator()(auto* handle) const { Release(handle); }
};
template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using OwnedContext = Owned<cl_context, clReleaseContext>;
using OwnedEvent = Owned<cl_event, clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;
using OwnedMemory = Owned<cl_mem, clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, clReleaseProgram>;
using OwnedSampler = Owned<cl_sampler, clReleaseSampler>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;

// The failure of `action`, with the status code that device.h gives it.
absl::Status Error(cl_int code, std::string_view action);

inline absl::Status ToStatus(cl_int code, std::string_view action) {
  return code == CL_SUCCESS ? absl::OkStatus() : Error(code, action);
}

// Like ToStatus, for work that the queue had accepted. Drivers report a kernel's fault under many
// codes, and the context does not survive it.
absl::Status ExecutionStatus(cl_int code, std::string_view action);

// The answer of a clGet*Info function, or zero if the driver has none.
template <typename T, typename Function, typename... Keys>
T Query(Function function, Keys... keys) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles.
  function(keys..., sizeof(T), static_cast<void*>(&value), nullptr);
  return value;
}

template <typename Function, typename... Keys>
std::string QueryText(Function function, Keys... keys) {
  size_t size = 0;
  if (function(keys..., 0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  function(keys..., size, text.data(), nullptr);
  text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text;
}

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_HANDLES_H_
