#include "hone/backends/vulkan/shader_compiler.h"

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/source_text.h"
#include "hone/backends/vulkan/glsl.h"
#include "hone/backends/vulkan/glsl_outline.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/specialization.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/status_macros.h"
#include "spirv-tools/libspirv.h"
#include "spirv-tools/libspirv.hpp"

namespace hone::vulkan {
namespace {

absl::StatusOr<Shader> LoadSpirv(std::string_view code, uint32_t api_version) {
  if (code.size() % sizeof(uint32_t) != 0) {
    return absl::InvalidArgumentError("the SPIR-V is cut short: its size is no multiple of 4");
  }
  SpirvWords words(code.size() / sizeof(uint32_t));
  std::memcpy(words.data(), code.data(), code.size());
  if (words[0] != spv::MagicNumber) {
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  }
  spvtools::SpirvTools tools(api_version >= VK_API_VERSION_1_3 ? SPV_ENV_VULKAN_1_3
                                                               : SPV_ENV_VULKAN_1_2);
  std::string log;
  tools.SetMessageConsumer([&log](spv_message_level_t, const char*, const spv_position_t&,
                                  const char* message) { absl::StrAppend(&log, "\n", message); });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  if (!tools.Validate(words.data(), words.size(), options)) {
    return absl::InvalidArgumentError(absl::StrCat("the SPIR-V is not valid for Vulkan", log));
  }
  return Shader{.words = std::move(words)};
}

std::string KeyOf(const KernelSource& source) {
  Fingerprinter key;
  key.Add(*source.code).Add(source.name).Add(source.entry);
  for (const std::string& option : source.options) key.Add(option);
  return key.Finish();
}

}  // namespace

absl::StatusOr<SpecializedShader> ShaderCompiler::Compile(const KernelSource& source) {
  const std::string key = KeyOf(source);
  HONE_ASSIGN_OR_RETURN(const std::vector<Definition> macros, MacrosOf(source, key));
  const auto shader =
      shaders_.Get(key + DefineLines(macros), [&] { return RunFrontEnd(source, macros); });
  HONE_RETURN_IF_ERROR(shader->status());
  return Specialize(**shader, source);
}

absl::StatusOr<Shader> ShaderCompiler::CompileUnspecialized(const KernelSource& source) {
  HONE_ASSIGN_OR_RETURN(const std::vector<Definition> macros, MacrosOf(source, KeyOf(source)));
  return RunFrontEnd(source, macros);
}

absl::StatusOr<std::vector<Definition>> ShaderCompiler::MacrosOf(const KernelSource& source,
                                                                 const std::string& source_key) {
  if (IsSpirv(*source.code)) return std::vector<Definition>();
  const auto outline = outlines_.Get(source_key, [&] { return GlslOutline(*source.code); });
  std::vector<Definition> macros = outline->Mentioned(source);
  const std::vector<Definition> conditions = outline->Conditions(macros);
  const auto constants = constants_.Get(source_key + DefineLines(conditions), [&] {
    return outline->FindConstants(source, conditions, api_version_);
  });
  for (const Definition& definition : macros) {
    if (constants->declared.contains(definition.name) &&
        constants->tested.contains(definition.name)) {
      return absl::InvalidArgumentError(
          absl::StrCat("#if cannot see the specialization constant ", definition.name,
                       "; use a plain if, or remove its declaration to make it a macro"));
    }
  }
  std::erase_if(macros, [&](const Definition& definition) {
    return constants->declared.contains(definition.name);
  });
  return macros;
}

absl::StatusOr<Shader> ShaderCompiler::RunFrontEnd(const KernelSource& source,
                                                   const std::vector<Definition>& macros) {
  ++front_end_runs_;
  HONE_ASSIGN_OR_RETURN(Shader shader, IsSpirv(*source.code)
                                           ? LoadSpirv(*source.code, api_version_)
                                           : CompileGlsl(source, macros, api_version_));
  HONE_ASSIGN_OR_RETURN(const SpirvModule spirv, SpirvModule::Parse(shader.words));
  HONE_ASSIGN_OR_RETURN(shader.constants, ReflectConstants(spirv, source.entry));
  return shader;
}

}  // namespace hone::vulkan
