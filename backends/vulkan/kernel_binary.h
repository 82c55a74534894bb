#ifndef HONE_BACKENDS_VULKAN_KERNEL_BINARY_H_
#define HONE_BACKENDS_VULKAN_KERNEL_BINARY_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "hone/backends/vulkan/specialization.h"

namespace hone::vulkan {

// What spares a later start the GLSL front end, the specialization and the driver's compiler.
struct KernelBinary {
  // An error unless Format made these bytes for the same version of Vulkan.
  static absl::StatusOr<KernelBinary> Parse(std::string_view bytes, uint32_t api_version);
  std::string Format(uint32_t api_version) const;

  SpecializedShader shader;
  std::string pipeline_cache;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_KERNEL_BINARY_H_
