#ifndef HONE_BACKENDS_VULKAN_ARGUMENT_CHECKS_H_
#define HONE_BACKENDS_VULKAN_ARGUMENT_CHECKS_H_

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "hone/backends/device.h"
#include "hone/backends/vulkan/argument_map.h"
#include "hone/backends/vulkan/reflection.h"

namespace hone::vulkan {

// The most bytes that a binding's buffer may have, and what its offset must be a multiple of.
struct BufferLimits {
  static BufferLimits Of(const Binding& binding, const VkPhysicalDeviceLimits& limits);

  uint64_t max_range;
  uint64_t alignment;
};

// Whether a launch's arguments fill the shader's bindings and push constants.
absl::Status CheckArguments(std::span<const KernelArgument> arguments, const ArgumentMap& map,
                            std::span<const PushConstant> push_constants,
                            const VkPhysicalDeviceLimits& limits);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_ARGUMENT_CHECKS_H_
