#include "hone/backends/cuda/driver.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/backends/cuda/shared_library.h"

namespace hone::cuda {
namespace {

absl::StatusOr<Driver> OpenDriver() {
  SharedLibrary library("libcuda.so.1");
  if (!library.is_loaded()) return absl::NotFoundError("NVIDIA's driver is not installed");
  Driver driver;
#define HONE_QUOTED(name) #name
#define HONE_FIND(name) library.Find(HONE_QUOTED(name), driver.name);
  HONE_CUDA_FUNCTIONS(HONE_FIND)
#undef HONE_FIND
#undef HONE_QUOTED
  library.Find("cuEventElapsedTime", driver.event_elapsed_time);
  if (!library.missing().empty()) {
    return absl::UnavailableError(
        absl::StrCat("NVIDIA's driver is too old, since it has no ", library.missing()));
  }
  driver.cuDriverGetVersion(&driver.cuda_version);
  driver.release = absl::StripPrefix(library.File().filename().string(), "libcuda.so.");
  return driver;
}

absl::StatusCode CodeOf(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return absl::StatusCode::kResourceExhausted;
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return absl::StatusCode::kInvalidArgument;
    // These stick: every later call in the process fails with them too.
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_UNKNOWN:
      return absl::StatusCode::kAborted;
    default:
      return absl::StatusCode::kFailedPrecondition;
  }
}

}  // namespace

absl::StatusOr<const Driver*> Driver::Load() {
  static const auto* const driver = new absl::StatusOr<Driver>(OpenDriver());
  if (!driver->ok()) return driver->status();
  return &**driver;
}

absl::Status Driver::Error(CUresult result, std::string_view action) const {
  const char* name = nullptr;
  const char* text = nullptr;
  cuGetErrorName(result, &name);
  cuGetErrorString(result, &text);
  return {CodeOf(result),
          absl::StrCat(action, " failed: ", text == nullptr ? "unknown error" : text, " (",
                       name == nullptr ? absl::StrCat(result) : name, ")")};
}

}  // namespace hone::cuda
