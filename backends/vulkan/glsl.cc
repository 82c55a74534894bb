#include "hone/backends/vulkan/glsl.h"

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/backends/compiler_options.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/hlsl.h"
#include "hone/backends/vulkan/specialization.h"
#include "hone/util/status_macros.h"
#include "shaderc/shaderc.hpp"

namespace hone::vulkan {
namespace {

// One for the process: the last compiler to go takes glslang's built-in symbol tables with it,
// and they are slow to make again.
const shaderc::Compiler& Compiler() {
  static const auto* const compiler = new shaderc::Compiler;
  return *compiler;
}

struct Settings {
  shaderc::CompileOptions options;
  // Left until after specialization, since optimizing strips the constants' names.
  bool optimize = false;
  bool is_hlsl = false;
};

absl::Status SetTarget(std::string_view name, uint32_t api_version, Settings& settings) {
  for (uint32_t minor = 0; minor <= VK_API_VERSION_MINOR(api_version); ++minor) {
    if (name != absl::StrCat("vulkan1.", minor)) continue;
    settings.options.SetTargetEnvironment(shaderc_target_env_vulkan,
                                          VK_MAKE_API_VERSION(0, 1, minor, 0));
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("--target-env must be from vulkan1.0 to vulkan1.",
                                                 VK_API_VERSION_MINOR(api_version)));
}

// The options are glslc's.
absl::Status Apply(std::string_view option, uint32_t api_version, Settings& settings) {
  if (absl::ConsumePrefix(&option, "--target-env="))
    return SetTarget(option, api_version, settings);
  if (option == "-O" || option == "-Os" || option == "-O0") {
    settings.optimize = option != "-O0";
  } else if (option == "-xhlsl" || option == "-xglsl") {
    settings.is_hlsl = option == "-xhlsl";
  } else if (option == "-w") {
    settings.options.SetSuppressWarnings();
  } else if (option == "-Werror") {
    settings.options.SetWarningsAsErrors();
  } else if (!option.starts_with("-cl-")) {  // A launch's options serve both APIs.
    return absl::InvalidArgumentError(
        absl::StrCat("unknown GLSL option ", option,
                     " (known: -DNAME=VALUE, -O, -O0, -w, -Werror, -x hlsl, --target-env=)"));
  }
  return absl::OkStatus();
}

absl::Status Configure(const KernelSource& source, std::span<const Definition> macros,
                       uint32_t api_version, Settings& settings) {
  settings.options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  settings.is_hlsl = absl::EndsWithIgnoreCase(source.name, ".hlsl");
  HONE_ASSIGN_OR_RETURN(CompilerOptions options, CompilerOptions::Parse(source.options));
  options.macros.insert(options.macros.begin(), macros.begin(), macros.end());
  for (const Definition& macro : options.macros) {
    settings.options.AddMacroDefinition(macro.name, macro.value);
  }
  for (size_t at = 0; at < options.others.size(); ++at) {
    std::string option = options.others[at];
    if (option == "-x" && at + 1 < options.others.size()) option += options.others[++at];
    HONE_RETURN_IF_ERROR(Apply(option, api_version, settings));
  }
  if (settings.is_hlsl) ConfigureHlsl(*source.code, settings.options);
  return absl::OkStatus();
}

absl::Status StatusOf(const auto& result) {
  if (result.GetCompilationStatus() == shaderc_compilation_status_success) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "compiling failed\n", absl::StripTrailingAsciiWhitespace(result.GetErrorMessage())));
}

}  // namespace

absl::StatusOr<Shader> CompileGlsl(const KernelSource& source, std::span<const Definition> macros,
                                   uint32_t api_version) {
  Settings settings;
  HONE_RETURN_IF_ERROR(Configure(source, macros, api_version, settings));
  const char* entry = settings.is_hlsl && !source.entry.empty() ? source.entry.c_str() : "main";
  // shaderc optimizes HLSL to make it legal, which would strip the constants' and buffers' names.
  if (settings.is_hlsl) settings.options.SetGenerateDebugInfo();
  const shaderc::SpvCompilationResult result = Compiler().CompileGlslToSpv(
      *source.code, shaderc_compute_shader, source.name.c_str(), entry, settings.options);
  HONE_RETURN_IF_ERROR(StatusOf(result));
  return Shader{
      .words = {result.begin(), result.end()}, .is_from_glsl = true, .optimize = settings.optimize};
}

absl::StatusOr<std::string> PreprocessGlsl(const KernelSource& source,
                                           std::span<const Definition> macros,
                                           uint32_t api_version) {
  Settings settings;
  HONE_RETURN_IF_ERROR(Configure(source, macros, api_version, settings));
  const shaderc::PreprocessedSourceCompilationResult result = Compiler().PreprocessGlsl(
      *source.code, shaderc_compute_shader, source.name.c_str(), settings.options);
  HONE_RETURN_IF_ERROR(StatusOf(result));
  return std::string(result.begin(), result.end());
}

}  // namespace hone::vulkan
