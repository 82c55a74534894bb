#ifndef HONE_BACKENDS_VULKAN_DESCRIPTOR_SETS_H_
#define HONE_BACKENDS_VULKAN_DESCRIPTOR_SETS_H_

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"

namespace hone::vulkan {

// Where descriptors cannot be pushed, each launch takes a set. It must last while its command
// buffer may run, and cannot be shared by content: a new buffer may have the handle of a destroyed
// one. Thread-safe.
class DescriptorSets {
 public:
  static constexpr uint32_t kSetsPerPool = 128;
  static constexpr size_t kMostPools = 1024;

  explicit DescriptorSets(VkDevice device) : device_(device) {}

  // `descriptors` is how many the layout has.
  absl::StatusOr<VkDescriptorSet> Allocate(VkCommandBuffer commands, VkDescriptorSetLayout layout,
                                           uint32_t descriptors);
  void Release(VkCommandBuffer commands);
  // Must be called before the device is destroyed.
  void ReleaseAll();

 private:
  struct Pool {
    VkDescriptorPool handle = VK_NULL_HANDLE;
    uint32_t sets = 0;
    uint32_t descriptors = 0;
  };

  absl::StatusOr<Pool> NewPool();
  void Destroy(const std::vector<Pool>& pools);

  VkDevice device_;
  std::mutex mutex_;
  std::map<VkCommandBuffer, std::vector<Pool>> pools_;
  size_t pool_count_ = 0;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_DESCRIPTOR_SETS_H_
