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
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "hone/backends/kernel_source.h"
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
  if (absl::ConsumePrefix(&option, "-D")) {
    const std::pair<std::string, std::string> macro =
        absl::StrSplit(option, absl::MaxSplits('=', 1));
    settings.options.AddMacroDefinition(macro.first, macro.first == option ? "1" : macro.second);
  } else if (option == "-O" || option == "-Os" || option == "-O0") {
    settings.optimize = option != "-O0";
  } else if (option == "-w") {
    settings.options.SetSuppressWarnings();
  } else if (option == "-Werror") {
    settings.options.SetWarningsAsErrors();
  } else if (!option.starts_with("-cl-")) {  // A launch's options serve both APIs.
    return absl::InvalidArgumentError(
        absl::StrCat("unknown GLSL option ", option,
                     " (known: -DNAME=VALUE, -O, -O0, -w, -Werror, --target-env=)"));
  }
  return absl::OkStatus();
}

absl::Status Configure(const KernelSource& source, std::span<const Definition> macros,
                       uint32_t api_version, Settings& settings) {
  settings.options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  for (const Definition& macro : macros)
    settings.options.AddMacroDefinition(macro.name, macro.value);
  const std::string options =
      absl::StrReplaceAll(absl::StrJoin(source.options, " "), {{"-D ", "-D"}});
  for (const std::string_view option : absl::StrSplit(options, ' ', absl::SkipEmpty())) {
    HONE_RETURN_IF_ERROR(Apply(option, api_version, settings));
  }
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
  const shaderc::SpvCompilationResult result = Compiler().CompileGlslToSpv(
      *source.code, shaderc_compute_shader, source.name.c_str(), settings.options);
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
