#ifndef HONE_BACKENDS_VULKAN_BINDING_H_
#define HONE_BACKENDS_VULKAN_BINDING_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/data_type.h"
#include "hone/backends/image_type.h"
#include "hone/backends/type_checks.h"
#include "hone/backends/vulkan/spirv_module.h"

namespace hone::vulkan {

// What a shader declares at one binding of one descriptor set.
struct Binding {
  enum class Kind : uint8_t {
    kStorageBuffer,
    kUniformBuffer,
    kStorageImage,
    kSampledImage,
    kCombinedImageSampler,
    kSampler,
  };

  uint32_t set = 0;
  uint32_t index = 0;
  std::string name;  // The variable's, or else its block's. Empty where names were stripped.
  Kind kind = Kind::kStorageBuffer;
  bool may_read = true;   // Unless it is writeonly.
  bool may_write = true;  // Unless it is readonly, or of a kind that is.

  std::vector<BufferType> types;  // Of a buffer: one for each variable that views it.
  bool length_is_read = false;

  ImageShape image_shape;
  std::optional<ImageFormat> format;                 // Of a storage image that states one.
  ElementType sampled_type = ElementType::kFloat32;  // What it reads a channel as.

  bool is_buffer() const { return kind <= Kind::kUniformBuffer; }
};

// Such as "a storage image", and "binding 2" or "binding 0 of set 1".
std::string_view Describe(Binding::Kind kind);
std::string PlaceText(const Binding& binding);

// All but `length_is_read`. An error for what hone cannot bind, such as an array of buffers.
absl::StatusOr<Binding> ReflectBinding(const SpirvModule& spirv,
                                       const SpirvModule::Instruction& variable);

// Where among `bindings` this one is, or their number if it is not there.
uint32_t PositionOf(uint32_t set, uint32_t index, std::span<const Binding> bindings);

// The module with `bindings` moved to bindings 0, 1, ... of set 0, since a pipeline can have only
// one set whose descriptors are pushed.
absl::StatusOr<SpirvWords> Renumber(const SpirvWords& words, std::span<const Binding> bindings);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_BINDING_H_
