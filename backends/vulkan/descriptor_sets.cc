#include "hone/backends/vulkan/descriptor_sets.h"

#include <array>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/vulkan/result.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

// A pool has this many of each type, so any mix of them fits.
constexpr uint32_t kDescriptorsPerPool = 512;

}  // namespace

absl::StatusOr<DescriptorSets::Pool> DescriptorSets::NewPool() {
  if (pool_count_ == kMostPools) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the device has no push descriptors, and the launches so far hold all ", kMostPools,
        " descriptor pools; enable VK_KHR_push_descriptor, or call ReleaseDescriptorSets (in C, "
        "hone_dispatcher_release_stream) for each command buffer that has finished"));
  }
  constexpr auto kSizes = std::to_array<VkDescriptorPoolSize>({
      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kDescriptorsPerPool},
      {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, kDescriptorsPerPool},
      {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, kDescriptorsPerPool},
      {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, kDescriptorsPerPool},
      {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, kDescriptorsPerPool},
      {VK_DESCRIPTOR_TYPE_SAMPLER, kDescriptorsPerPool},
  });
  const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = kSetsPerPool,
                                        .poolSizeCount = kSizes.size(),
                                        .pPoolSizes = kSizes.data()};
  Pool pool;
  HONE_RETURN_IF_ERROR(ToStatus(vkCreateDescriptorPool(device_, &info, nullptr, &pool.handle),
                                "creating a descriptor pool"));
  ++pool_count_;
  return pool;
}

absl::StatusOr<VkDescriptorSet> DescriptorSets::Allocate(VkCommandBuffer commands,
                                                         VkDescriptorSetLayout layout,
                                                         uint32_t descriptors) {
  const std::scoped_lock lock(mutex_);
  std::vector<Pool>& pools = pools_[commands];
  if (pools.empty() || pools.back().sets == kSetsPerPool ||
      pools.back().descriptors + descriptors > kDescriptorsPerPool) {
    HONE_ASSIGN_OR_RETURN(const Pool pool, NewPool());
    pools.push_back(pool);
  }
  Pool& pool = pools.back();
  ++pool.sets;
  pool.descriptors += descriptors;
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool.handle,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  HONE_RETURN_IF_ERROR(
      ToStatus(vkAllocateDescriptorSets(device_, &info, &set), "allocating a descriptor set"));
  return set;
}

void DescriptorSets::Destroy(const std::vector<Pool>& pools) {
  for (const Pool& pool : pools) vkDestroyDescriptorPool(device_, pool.handle, nullptr);
  pool_count_ -= pools.size();
}

void DescriptorSets::Release(VkCommandBuffer commands) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = pools_.extract(commands)) Destroy(entry.mapped());
}

void DescriptorSets::ReleaseAll() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [commands, pools] : pools_) Destroy(pools);
  pools_.clear();
}

}  // namespace hone::vulkan
