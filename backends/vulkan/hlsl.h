#ifndef HONE_BACKENDS_VULKAN_HLSL_H_
#define HONE_BACKENDS_VULKAN_HLSL_H_

#include <string_view>

#include "shaderc/shaderc.hpp"

namespace hone::vulkan {

// Makes shaderc read `code` as HLSL, and give each of its resources a binding of its own.
void ConfigureHlsl(std::string_view code, shaderc::CompileOptions& options);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_HLSL_H_
