#ifndef HONE_BACKENDS_CUDA_COMPILED_KERNEL_H_
#define HONE_BACKENDS_CUDA_COMPILED_KERNEL_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "hone/backends/cuda/type_probe.h"
#include "hone/backends/kernel_source.h"

namespace hone::cuda {

// What the driver loads, and all that hone knows about it.
struct CompiledKernel {
  // Takes what Encode gave for a source with the same arguments.
  static absl::StatusOr<CompiledKernel> Decode(const KernelSource& source, std::string_view binary);
  std::string Encode(const KernelSource& source) const;

  std::string image;                             // A cubin, a fatbin or PTX.
  std::string entry;                             // As the image names it.
  std::map<std::string, std::string> variables;  // The image's name for each symbol that it has.
  // Only NVRTC tells these, so a ready-made image has neither.
  std::optional<ProbedTypes> types;
  std::optional<uint32_t> spill_bytes;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_COMPILED_KERNEL_H_
