#include "hone/backends/vulkan/feature_set.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

constexpr uint32_t kNever = ~uint32_t{0};
// Stands for VkPhysicalDeviceFeatures, which has no type of its own.
constexpr VkStructureType kBasicFeatures = VK_STRUCTURE_TYPE_MAX_ENUM;

struct Extension {
  const char* name;
  uint32_t core_since;
};

struct FeatureStruct {
  VkStructureType type;
  size_t size;
  std::string_view source;  // An extension or a version.
};

struct Feature {
  std::string_view name;
  VkStructureType type;
  size_t offset;
};

struct Properties {
  VkPhysicalDeviceVulkan11Properties v11;
  VkPhysicalDeviceVulkan12Properties v12;
};

struct Property {
  std::string_view name;
  size_t offset;
  uint32_t mask;
};

struct CapabilityNeed {
  spv::Capability capability;
  std::string_view any_of;
};

struct ExtensionNeed {
  std::string_view name;
  std::string_view any_of;
};

#include "hone/backends/vulkan/registry_tables.inc"

// The names that each member of VulkanFeatures answers for.
struct Statement {
  bool VulkanFeatures::* is_enabled;
  std::string_view names;
};

constexpr auto kStatements = std::to_array<Statement>({
    {&VulkanFeatures::shader_float16, "shaderFloat16 VK_AMD_gpu_shader_half_float"},
    {&VulkanFeatures::shader_float64, "shaderFloat64"},
    {&VulkanFeatures::shader_int8, "shaderInt8"},
    {&VulkanFeatures::shader_int16, "shaderInt16"},
    {&VulkanFeatures::shader_int64, "shaderInt64"},
    {&VulkanFeatures::storage_buffer_8bit_access, "storageBuffer8BitAccess"},
    {&VulkanFeatures::storage_buffer_16bit_access, "storageBuffer16BitAccess"},
    {&VulkanFeatures::shader_buffer_int64_atomics,
     "shaderBufferInt64Atomics shaderSharedInt64Atomics shaderImageInt64Atomics"},
    {&VulkanFeatures::shader_buffer_float32_atomic_add,
     "shaderBufferFloat32AtomicAdd shaderSharedFloat32AtomicAdd shaderImageFloat32AtomicAdd"},
    {&VulkanFeatures::vulkan_memory_model, "vulkanMemoryModel"},
    {&VulkanFeatures::cooperative_matrix, "cooperativeMatrix"},
    {&VulkanFeatures::subgroup_size_control, "subgroupSizeControl computeFullSubgroups"},
    {&VulkanFeatures::maintenance4, "maintenance4"},
    {&VulkanFeatures::buffer_device_address, "bufferDeviceAddress"},
    {&VulkanFeatures::shader_storage_image_read_without_format,
     "shaderStorageImageReadWithoutFormat"},
    {&VulkanFeatures::shader_storage_image_write_without_format,
     "shaderStorageImageWriteWithoutFormat"},
    {&VulkanFeatures::shader_bfloat16_type, "shaderBFloat16Type"},
    {&VulkanFeatures::shader_float8, "shaderFloat8"},
});

uint32_t WordAt(const void* structure, size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(structure) + offset, sizeof(word));
  return word;
}

std::vector<std::string> VersionsUpTo(uint32_t version) {
  std::vector<std::string> names;
  for (uint32_t minor = 0; minor <= VK_API_VERSION_MINOR(version); ++minor) {
    names.push_back(absl::StrCat("VK_VERSION_1_", minor));
  }
  return names;
}

// Turns off every member from `first` on that is not in the table.
void KeepListed(VkStructureType type, std::span<std::byte> structure, size_t first) {
  for (size_t offset = first; offset < structure.size(); offset += sizeof(VkBool32)) {
    const auto is_it = [&](const Feature& each) {
      return each.type == type && each.offset == offset;
    };
    if (std::ranges::none_of(kFeatures, is_it))
      std::memset(&structure[offset], 0, sizeof(VkBool32));
  }
}

absl::Status Unsupported(std::string_view what, std::string_view name) {
  return absl::FailedPreconditionError(
      absl::StrCat("the shader declares the SPIR-V ", what, " ", name,
                   ", which Vulkan does not have for compute shaders, or hone cannot provide"));
}

}  // namespace

SupportedFeatures::SupportedFeatures(const PhysicalDevice& physical) {
  std::vector<std::string> sources = VersionsUpTo(physical.api_version);
  for (const Extension& extension : kExtensions) {
    if (extension.core_since <= physical.api_version || !physical.HasExtension(extension.name)) {
      continue;
    }
    extensions_.push_back(extension.name);
    sources.emplace_back(extension.name);
  }
  if (physical.HasExtension(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME)) {
    extensions_.push_back(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
  }
  for (const FeatureStruct& structure : kFeatureStructs) {
    if (std::ranges::count(sources, structure.source) == 0) continue;
    const VkBaseOutStructure start = {structure.type,
                                      static_cast<VkBaseOutStructure*>(head_.pNext)};
    head_.pNext = std::memcpy(chained_.emplace_back(structure.size).data(), &start, sizeof(start));
  }
  vkGetPhysicalDeviceFeatures2(physical.handle, &head_);
  KeepListed(kBasicFeatures, std::as_writable_bytes(std::span(&head_.features, 1)), 0);
  for (std::vector<std::byte>& structure : chained_) {
    KeepListed(static_cast<VkStructureType>(WordAt(structure.data(), 0)), structure,
               sizeof(VkBaseOutStructure));
  }
}

VkDeviceCreateInfo SupportedFeatures::create_info() const {
  return {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
          .pNext = &head_,
          .enabledExtensionCount = static_cast<uint32_t>(extensions_.size()),
          .ppEnabledExtensionNames = extensions_.data()};
}

FeatureSet FeatureSet::Of(const PhysicalDevice& physical, const VkDeviceCreateInfo& info) {
  FeatureSet set;
  for (const std::string& version : VersionsUpTo(physical.core_version)) set.names_.insert(version);
  set.names_.insert(info.ppEnabledExtensionNames,
                    info.ppEnabledExtensionNames + info.enabledExtensionCount);
  const auto add = [&](VkStructureType type, const void* structure) {
    for (const Feature& feature : kFeatures) {
      if (feature.type == type && WordAt(structure, feature.offset) != VK_FALSE) {
        set.names_.emplace(feature.name);
      }
    }
  };
  if (info.pEnabledFeatures != nullptr) add(kBasicFeatures, info.pEnabledFeatures);
  for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link != nullptr;
       link = link->pNext) {
    add(link->sType, link);
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2) {
      add(kBasicFeatures, &reinterpret_cast<const VkPhysicalDeviceFeatures2*>(link)->features);
    }
  }
  const Properties properties = {physical.properties_1_1, physical.properties_1_2};
  for (const Property& property : kProperties) {
    if ((WordAt(&properties, property.offset) & property.mask) != 0) {
      set.names_.emplace(property.name);
    }
  }
  return set;
}

FeatureSet FeatureSet::Of(const PhysicalDevice& physical, const VulkanFeatures& stated) {
  FeatureSet set = Of(physical, SupportedFeatures(physical).create_info());
  for (const Statement& statement : kStatements) {
    if (stated.*statement.is_enabled) continue;
    for (const std::string_view name : absl::StrSplit(statement.names, ' ')) {
      set.names_.erase(std::string(name));
    }
  }
  if (physical.api_version < VK_API_VERSION_1_3) set.names_.erase("maintenance4");
  return set;
}

absl::Status FeatureSet::RequireAnyOf(std::string_view names) const {
  for (const std::string_view name : absl::StrSplit(names, ' ')) {
    if (Has(name)) return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat(
      "the shader needs ", names.starts_with("VK_") ? "" : "the feature ",
      absl::StrReplaceAll(names, {{" ", " or "}}), ", which the device lacks or has not enabled"));
}

absl::Status FeatureSet::Check(const ShaderInterface& shader) const {
  // First, since they say best what is missing.
  for (const std::string& feature : shader.features) HONE_RETURN_IF_ERROR(Require(feature));
  for (const spv::Capability capability : shader.capabilities) {
    const auto* need = std::ranges::find(kCapabilities, capability, &CapabilityNeed::capability);
    if (need == kCapabilities.end()) {
      return Unsupported("capability", spv::CapabilityToString(capability));
    }
    HONE_RETURN_IF_ERROR(RequireAnyOf(need->any_of));
  }
  for (const std::string& extension : shader.extensions) {
    const auto* need = std::ranges::find(kSpirvExtensions, extension, &ExtensionNeed::name);
    if (need == kSpirvExtensions.end()) return Unsupported("extension", extension);
    HONE_RETURN_IF_ERROR(RequireAnyOf(need->any_of));
  }
  return absl::OkStatus();
}

}  // namespace hone::vulkan
