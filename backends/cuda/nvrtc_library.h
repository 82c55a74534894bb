#ifndef HONE_BACKENDS_CUDA_NVRTC_LIBRARY_H_
#define HONE_BACKENDS_CUDA_NVRTC_LIBRARY_H_

#include <nvrtc.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace hone::cuda {

// clang-format off
#define HONE_NVRTC_FUNCTIONS(F) \
  F(nvrtcAddNameExpression) F(nvrtcCompileProgram) F(nvrtcCreateProgram) F(nvrtcDestroyProgram) \
  F(nvrtcGetCUBIN) F(nvrtcGetCUBINSize) F(nvrtcGetLoweredName) F(nvrtcGetPTX) F(nvrtcGetPTXSize) \
  F(nvrtcGetProgramLog) F(nvrtcGetProgramLogSize) F(nvrtcVersion)
// clang-format on

// NVIDIA's run-time compiler, loaded for good.
struct Nvrtc {
  // The one that $HONE_NVRTC names, or else the first that NvrtcPlaces finds. A driver runs code
  // from no later major version than its own.
  static absl::StatusOr<const Nvrtc*> Find(int latest_major);
  // Loads each file once. Thread-safe.
  static absl::StatusOr<const Nvrtc*> Load(const std::string& file);

  std::filesystem::path path;
  int major = 0;
  int minor = 0;
  std::vector<std::filesystem::path> include_folders;  // With cuda_fp16.h, CUB and the like.

#define HONE_DECLARE(name) decltype(&::name) name = nullptr;
  HONE_NVRTC_FUNCTIONS(HONE_DECLARE)
#undef HONE_DECLARE
};

// The files that may be NVRTC of this major version, in order: a toolkit, conda environment or
// virtual environment that a variable names, the loader's own path, and then the usual toolkits and
// pip's folders.
std::vector<std::string> NvrtcPlaces(int major);

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_NVRTC_LIBRARY_H_
