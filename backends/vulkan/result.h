#ifndef HONE_BACKENDS_VULKAN_RESULT_H_
#define HONE_BACKENDS_VULKAN_RESULT_H_

#include <vulkan/vulkan_core.h>

#include <string_view>

#include "absl/status/status.h"

namespace hone::vulkan {

// The outcome of `action`, with the status code that device.h gives it.
absl::Status ToStatus(VkResult result, std::string_view action);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_RESULT_H_
