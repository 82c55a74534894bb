#ifndef HONE_BACKENDS_VULKAN_FEATURE_SET_H_
#define HONE_BACKENDS_VULKAN_FEATURE_SET_H_

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "hone/backends/vulkan/enabled_features.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/reflection.h"

namespace hone::vulkan {

// All that a device has and a compute shader may need, as vkCreateDevice takes it. Robust buffer
// access stays off: it slows kernels, and hides their stray writes.
class SupportedFeatures {
 public:
  explicit SupportedFeatures(const PhysicalDevice& physical);
  SupportedFeatures(const SupportedFeatures&) = delete;
  SupportedFeatures& operator=(const SupportedFeatures&) = delete;

  // With no queues. It points into this object.
  VkDeviceCreateInfo create_info() const;

 private:
  std::vector<const char*> extensions_;
  VkPhysicalDeviceFeatures2 head_ = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  std::vector<std::vector<std::byte>> chained_;
};

// What shaders may use on a VkDevice, by the names in the Vulkan registry: versions
// ("VK_VERSION_1_2"), extensions, features ("shaderInt8") and properties
// ("VK_SUBGROUP_FEATURE_QUAD_BIT").
class FeatureSet {
 public:
  // Of a device that was created from `info`.
  static FeatureSet Of(const PhysicalDevice& physical, const VkDeviceCreateInfo& info);
  // Of a device for which only `stated` is known. What that cannot express is taken to be enabled
  // where the device has it.
  static FeatureSet Of(const PhysicalDevice& physical, const VulkanFeatures& stated);

  bool Has(std::string_view name) const { return names_.contains(name); }

  // kFailedPrecondition, which names what is missing.
  absl::Status Require(std::string_view name) const { return RequireAnyOf(name); }
  absl::Status Check(const ShaderInterface& shader) const;

 private:
  // The names are apart by spaces.
  absl::Status RequireAnyOf(std::string_view names) const;

  std::set<std::string, std::less<>> names_;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_FEATURE_SET_H_
