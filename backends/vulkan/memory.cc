#include "hone/backends/vulkan/memory.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "hone/backends/vulkan/result.h"

namespace hone::vulkan {
namespace {

// Vulkan lists memory types so that the first that will do is the fastest.
std::optional<uint32_t> FirstType(const VkPhysicalDeviceMemoryProperties& memory,
                                  const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) {
  for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
    const VkMemoryType& type = memory.memoryTypes[i];
    if ((needs.memoryTypeBits & (1U << i)) != 0 && (type.propertyFlags & flags) == flags &&
        needs.size <= memory.memoryHeaps[type.heapIndex].size) {
      return i;
    }
  }
  return std::nullopt;
}

std::optional<uint32_t> TypeFor(MemoryPlace place, const VkPhysicalDeviceMemoryProperties& memory,
                                const VkMemoryRequirements& needs) {
  if (place == MemoryPlace::kDevice) {
    return FirstType(memory, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  }
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  // The host reads uncached memory many times more slowly.
  const std::optional<uint32_t> cached =
      FirstType(memory, needs, kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  return cached.has_value() ? cached : FirstType(memory, needs, kMappable);
}

}  // namespace

absl::Status TooLargeToAllocate(std::string_view action) {
  return absl::ResourceExhaustedError(
      absl::StrCat(action, " failed: the device has no buffer that large"));
}

absl::Status AllocateMemory(const Context& context, const VkMemoryRequirements& needs,
                            MemoryPlace place, std::string_view action, OwnedMemory& memory) {
  const std::optional<uint32_t> type = TypeFor(place, context.physical.memory, needs);
  if (!type.has_value()) return TooLargeToAllocate(action);
  const VkMemoryAllocateFlagsInfo addressable{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                              .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = context.features.Has("bufferDeviceAddress") ? &addressable : nullptr,
      .allocationSize = needs.size,
      .memoryTypeIndex = *type};
  return ToStatus(memory.Create(vkAllocateMemory, allocation), action);
}

}  // namespace hone::vulkan
