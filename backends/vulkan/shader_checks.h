#ifndef HONE_BACKENDS_VULKAN_SHADER_CHECKS_H_
#define HONE_BACKENDS_VULKAN_SHADER_CHECKS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/reflection.h"

namespace hone::vulkan {

// A launch gathers its arguments on the stack. Every device can push this many descriptors.
inline constexpr uint32_t kMaxBindings = 32;
inline constexpr uint32_t kMaxPushBytes = 256;
// From SPIR-V 1.6 on, subgroups are full wherever the workgroup allows it.
inline constexpr uint32_t kSpirvWithFullSubgroups = 0x10600;

// Whether the device can run the shader. Drivers do not check: the behaviour is undefined.
absl::Status CheckShader(const ShaderInterface& shader, const KernelSource& source,
                         const Context& context);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_SHADER_CHECKS_H_
