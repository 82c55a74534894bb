#ifndef HONE_BACKENDS_VULKAN_GLSL_H_
#define HONE_BACKENDS_VULKAN_GLSL_H_

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/specialization.h"

// The front end for GLSL and HLSL. Both functions are thread-safe. They take `macros` in place of
// the source's definitions, and `api_version` is the newest Vulkan that the source's options may
// ask for.

namespace hone::vulkan {

// The shader's `constants` are left empty.
absl::StatusOr<Shader> CompileGlsl(const KernelSource& source, std::span<const Definition> macros,
                                   uint32_t api_version);

absl::StatusOr<std::string> PreprocessGlsl(const KernelSource& source,
                                           std::span<const Definition> macros,
                                           uint32_t api_version);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_GLSL_H_
