#ifndef HONE_BACKENDS_VULKAN_ARGUMENT_MAP_H_
#define HONE_BACKENDS_VULKAN_ARGUMENT_MAP_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/declared_argument.h"
#include "hone/backends/vulkan/reflection.h"

namespace hone::vulkan {

// Which of a launch's arguments reach which of a shader's bindings.
struct ArgumentMap {
  struct Entry {
    Binding binding;
    uint32_t ordinal = 0;  // Among the arguments that take a binding.
    ImageFormat format;
    SamplerState sampler;
  };

  // Also checks the types, if any are declared. Arguments to spare are allowed, since compilers
  // drop what a shader does not use.
  static absl::StatusOr<ArgumentMap> Create(const ShaderInterface& shader,
                                            std::span<const DeclaredArgument> arguments);

  // Whether the argument at this position is a buffer whose address is a push constant.
  bool IsAddress(size_t position) const {
    return position < addresses.size() && addresses[position];
  }

  std::vector<Entry> entries;   // One for each binding that the shader uses, by rising ordinal.
  std::vector<bool> addresses;  // Empty if there are none.
  bool has_images = false;      // Or samplers.
};

// What a launch gives for such a binding.
DeclaredArgument::Kind ArgumentKind(const Binding& binding);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_ARGUMENT_MAP_H_
