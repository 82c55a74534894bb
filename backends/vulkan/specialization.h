#ifndef HONE_BACKENDS_VULKAN_SPECIALIZATION_H_
#define HONE_BACKENDS_VULKAN_SPECIALIZATION_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/spirv_module.h"

namespace hone::vulkan {

// Valid SPIR-V whose specialization constants are still open.
struct Shader {
  SpirvWords words;
  ShaderConstants constants;
  bool is_from_glsl = false;  // Then a definition that names no constant was a macro.
  bool optimize = false;
};

struct SpecializedShader {
  SpirvWords words;
  ShaderInterface interface;
  std::map<std::string, uint32_t> constant_ids;  // As Kernel::ConstantIds gives them.
};

// Fixes the constants to the source's definitions and workgroup size. Doing that here, not in the
// driver, makes shared memory countable, and shows when two configurations are the same code.
absl::StatusOr<SpecializedShader> Specialize(const Shader& shader, const KernelSource& source);

// Leaves out the constants that no code reads, and so perhaps the workgroup size.
std::string FingerprintOf(const SpirvWords& specialized);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_SPECIALIZATION_H_
