#ifndef HONE_BACKENDS_VULKAN_SHADER_COMPILER_H_
#define HONE_BACKENDS_VULKAN_SHADER_COMPILER_H_

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/glsl_outline.h"
#include "hone/backends/vulkan/memo.h"
#include "hone/backends/vulkan/specialization.h"

namespace hone::vulkan {

// Turns GLSL or SPIR-V into a specialized module. Needs no device. Thread-safe.
class ShaderCompiler {
 public:
  explicit ShaderCompiler(uint32_t api_version) : api_version_(api_version) {}

  absl::StatusOr<SpecializedShader> Compile(const KernelSource& source);

  // The module before that, for reflection on its constants.
  absl::StatusOr<Shader> CompileUnspecialized(const KernelSource& source);

  // How often GLSL was compiled or SPIR-V validated: once for each source and set of the macros
  // that it mentions.
  int front_end_runs() const { return front_end_runs_; }

 private:
  absl::StatusOr<std::vector<Definition>> MacrosOf(const KernelSource& source,
                                                   const std::string& source_key);
  absl::StatusOr<Shader> RunFrontEnd(const KernelSource& source,
                                     const std::vector<Definition>& macros);

  uint32_t api_version_;
  Memo<GlslOutline> outlines_;
  Memo<GlslOutline::Constants> constants_;
  Memo<absl::StatusOr<Shader>> shaders_;
  std::atomic<int> front_end_runs_ = 0;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_SHADER_COMPILER_H_
