#include "hone/backends/opencl/handles.h"

#include <array>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/opencl/cl.h"

namespace hone::opencl {
namespace {

struct KnownError {
  cl_int code;
  std::string_view name;
  absl::StatusCode status;
};

#define HONE_ERROR(code, status) \
  KnownError { code, #code, absl::StatusCode::status }
constexpr std::array kKnownErrors = {
    HONE_ERROR(CL_DEVICE_NOT_AVAILABLE, kUnavailable),
    HONE_ERROR(CL_COMPILER_NOT_AVAILABLE, kUnavailable),
    HONE_ERROR(CL_MEM_OBJECT_ALLOCATION_FAILURE, kResourceExhausted),
    HONE_ERROR(CL_OUT_OF_RESOURCES, kResourceExhausted),
    HONE_ERROR(CL_OUT_OF_HOST_MEMORY, kResourceExhausted),
    HONE_ERROR(CL_INVALID_BUFFER_SIZE, kResourceExhausted),
    HONE_ERROR(CL_BUILD_PROGRAM_FAILURE, kInvalidArgument),
    HONE_ERROR(CL_INVALID_BINARY, kInvalidArgument),
    HONE_ERROR(CL_INVALID_BUILD_OPTIONS, kInvalidArgument),
    HONE_ERROR(CL_INVALID_VALUE, kInvalidArgument),
    HONE_ERROR(CL_INVALID_CONTEXT, kInvalidArgument),
    HONE_ERROR(CL_INVALID_MEM_OBJECT, kInvalidArgument),
    HONE_ERROR(CL_MISALIGNED_SUB_BUFFER_OFFSET, kInvalidArgument),
    HONE_ERROR(CL_INVALID_ARG_INDEX, kInvalidArgument),
    HONE_ERROR(CL_INVALID_ARG_VALUE, kInvalidArgument),
    HONE_ERROR(CL_INVALID_ARG_SIZE, kInvalidArgument),
    HONE_ERROR(CL_INVALID_SAMPLER, kInvalidArgument),
    HONE_ERROR(CL_INVALID_KERNEL_ARGS, kInvalidArgument),
    HONE_ERROR(CL_INVALID_WORK_GROUP_SIZE, kFailedPrecondition),
    HONE_ERROR(CL_INVALID_WORK_ITEM_SIZE, kFailedPrecondition),
    HONE_ERROR(CL_INVALID_GLOBAL_WORK_SIZE, kFailedPrecondition),
    // NVIDIA's answer once a kernel has faulted.
    HONE_ERROR(CL_INVALID_COMMAND_QUEUE, kAborted),
    HONE_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, kAborted),
};
#undef HONE_ERROR

}  // namespace

absl::Status Error(cl_int code, std::string_view action) {
  for (const KnownError& known : kKnownErrors) {
    if (known.code == code) return {known.status, absl::StrCat(action, " failed: ", known.name)};
  }
  return absl::FailedPreconditionError(absl::StrCat(action, " failed: OpenCL error ", code));
}

absl::Status ExecutionStatus(cl_int code, std::string_view action) {
  absl::Status status = ToStatus(code, action);
  if (status.ok() || code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY) {
    return status;
  }
  return absl::AbortedError(absl::StrCat("the device is lost: ", status.message()));
}

}  // namespace hone::opencl
