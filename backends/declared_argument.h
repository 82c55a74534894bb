#ifndef HONE_BACKENDS_DECLARED_ARGUMENT_H_
#define HONE_BACKENDS_DECLARED_ARGUMENT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hone/backends/data_type.h"
#include "hone/backends/image_type.h"

namespace hone {

// Where a kernel finds an argument, if not among its parameters. Each API ignores the others'
// parts.
struct BindingPoint {
  // By default the set is that of the argument before, and the number is the next in the set.
  std::optional<uint32_t> set;
  std::optional<uint32_t> number;
  // The buffer takes no binding. Its device address is the next of the push constants.
  bool by_address = false;
  // CUDA: the __constant__ or __device__ variable of the argument's name gets its contents. It is a
  // parameter too only if the kernel has enough of those.
  bool is_symbol = false;
};

// How CUDA's tensor memory accelerator sees a buffer. Axes come innermost first, and all sizes
// count elements.
struct TensorMap {
  std::vector<uint64_t> size;
  std::vector<uint64_t> strides;  // Of each axis but the first.
  std::vector<uint64_t> box;      // The tile that one copy moves.
  uint32_t swizzle_bytes = 0;
};

// What launches will pass in one place of their arguments.
struct DeclaredArgument {
  // In the order of KernelArgument's alternatives.
  enum class Kind : uint8_t { kBuffer, kScalar, kLocalMemory, kImage, kSampler };

  // A vector or a struct is passed by value as one scalar for each of its numbers, and these have
  // names such as "alpha[1]" or "settings.step".
  std::string name;
  Kind kind = Kind::kBuffer;
  ElementType type = ElementType::kBytes;
  RecordType record;         // Of a buffer of records, which has no `type`.
  bool reinterpret = false;  // Whether the kernel may declare another type.
  BindingPoint binding;
  ImageType image;
  SamplerState sampler;                 // For a launch that brings no sampler of its own.
  bool is_written = false;              // Of an image. CUDA then passes a surface, not a texture.
  std::optional<TensorMap> tensor_map;  // What a CUDA kernel gets in place of the buffer's address.
};

// "settings", of "settings.step" or "settings[2]".
inline std::string_view WholeName(std::string_view name) {
  return name.substr(0, name.find_first_of(".["));
}

// The error for a type that differs names this cure. Adding it changes no key, so a failure that
// names it says nothing about the next run.
inline constexpr std::string_view kReinterpretCure = "reinterpret = true";

// Such as "a buffer".
std::string_view Describe(DeclaredArgument::Kind kind);

// Equal for two lists only if a kernel that was compiled for one serves the other.
std::string FingerprintOf(std::span<const DeclaredArgument> arguments);

}  // namespace hone

#endif  // HONE_BACKENDS_DECLARED_ARGUMENT_H_
