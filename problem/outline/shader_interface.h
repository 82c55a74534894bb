#ifndef HONE_PROBLEM_OUTLINE_SHADER_INTERFACE_H_
#define HONE_PROBLEM_OUTLINE_SHADER_INTERFACE_H_

#include <span>

#include "absl/status/status.h"
#include "hone/backends/kernel_source.h"
#include "hone/problem/outline/kernel_outline.h"
#include "hone/problem/problem.h"

namespace hone {

// Compiles GLSL or HLSL, or takes SPIR-V, and completes the outline by reflection: its arguments,
// its specialization constants, and the axes of its workgroup that are still empty.
absl::Status ReadShaderInterface(const Source& source, std::span<const Definition> macros,
                                 KernelOutline& outline);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_SHADER_INTERFACE_H_
