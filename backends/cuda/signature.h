#ifndef HONE_BACKENDS_CUDA_SIGNATURE_H_
#define HONE_BACKENDS_CUDA_SIGNATURE_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/cuda/type_probe.h"
#include "hone/backends/declared_argument.h"

namespace hone::cuda {

// A launch gathers its parameters in one block of memory, which the driver copies.
inline constexpr size_t kMostParameterBytes = 4096;
inline constexpr size_t kMostParameters = 512;
inline constexpr size_t kTensorMapAlignment = 128;

// Where each of a launch's arguments goes. Local memory and samplers go nowhere, and have no slot.
struct Signature {
  struct Slot {
    enum class Use : uint8_t {
      kAddress,
      kScalar,
      kAddressOrScalar,  // Nothing declares it, and a ready-made image does not tell.
      kImage,
      kTensorMap,
      kSymbolOnly,
    };

    Use use = Use::kScalar;
    uint32_t offset = 0;  // In the block.
    uint32_t size = 0;    // Of a scalar.
  };

  // Checks the declared types against the kernel's. If `types_are_known` is false, `types` has only
  // the parameters' sizes.
  static absl::StatusOr<Signature> Create(std::span<const DeclaredArgument> declared,
                                          const ProbedTypes& types, bool types_are_known);

  std::vector<Slot> slots;
  std::vector<uint32_t> parameter_offsets;
  bool symbols_are_parameters = false;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_SIGNATURE_H_
