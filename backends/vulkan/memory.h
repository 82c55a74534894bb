#ifndef HONE_BACKENDS_VULKAN_MEMORY_H_
#define HONE_BACKENDS_VULKAN_MEMORY_H_

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "hone/backends/vulkan/context.h"

namespace hone::vulkan {

enum class MemoryPlace : uint8_t { kDevice, kHost };

using OwnedMemory = Owned<VkDeviceMemory, vkFreeMemory>;

absl::Status TooLargeToAllocate(std::string_view action);

absl::Status AllocateMemory(const Context& context, const VkMemoryRequirements& needs,
                            MemoryPlace place, std::string_view action, OwnedMemory& memory);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_MEMORY_H_
