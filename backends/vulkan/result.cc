#include "hone/backends/vulkan/result.h"

#include <vulkan/vulkan_core.h>

#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace hone::vulkan {

absl::Status ToStatus(VkResult result, std::string_view action) {
  const auto failure = [action](absl::StatusCode code, std::string_view cause) {
    return absl::Status(code, absl::StrCat(action, " failed: ", cause));
  };
  switch (result) {
    case VK_SUCCESS:
    case VK_INCOMPLETE:
      return absl::OkStatus();
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_MEMORY_MAP_FAILED:
      return failure(absl::StatusCode::kResourceExhausted, "out of host memory");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
      return failure(absl::StatusCode::kResourceExhausted, "out of device memory");
    case VK_ERROR_DEVICE_LOST:
      return failure(absl::StatusCode::kAborted, "the device is lost");
    default:
      return failure(absl::StatusCode::kFailedPrecondition,
                     absl::StrCat("VkResult ", static_cast<int>(result)));
  }
}

}  // namespace hone::vulkan
