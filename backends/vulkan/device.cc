#include "hone/backends/vulkan/device.h"

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/checks.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/buffer.h"
#include "hone/backends/vulkan/kernel.h"
#include "hone/backends/vulkan/kernel_binary.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/specialization.h"
#include "hone/backends/vulkan/vulkan_backend.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {

std::unique_ptr<Device> VulkanDevice::Create(PhysicalDevice physical, const VulkanHandles& handles,
                                             bool owns_device) {
  FeatureSet features = handles.create_info != nullptr
                            ? FeatureSet::Of(physical, *handles.create_info)
                            : FeatureSet::Of(physical, handles.features);
  if (!features.Has("subgroupSizeControl")) {
    DeviceLimits& limits = physical.info.limits;
    limits.min_subgroup_size = limits.max_subgroup_size = limits.subgroup_size;
    physical.max_subgroups = 0;
  }
  return std::unique_ptr<Device>(
      new VulkanDevice(std::move(physical), handles, std::move(features), owns_device));
}

VulkanDevice::VulkanDevice(PhysicalDevice physical, const VulkanHandles& handles,
                           FeatureSet features, bool owns_device)
    : context_{.physical = std::move(physical),
               .handles = handles,
               .features = std::move(features),
               .owns_device = owns_device,
               .launch = LaunchFunctions::Of(handles.device)},
      compiler_(context_.physical.api_version),
      queue_(context_),
      staging_(context_, queue_) {
  // A layer may hand out the function of an extension that is not enabled.
  if (!context_.features.Has(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME)) {
    context_.launch.push_descriptors = nullptr;
  }
}

absl::StatusOr<std::unique_ptr<Kernel>> VulkanDevice::Compile(const KernelSource& source) {
  HONE_RETURN_IF_ERROR(context_.health.Check());
  absl::StatusOr<std::unique_ptr<Kernel>> kernel = Build(source);
  if (!kernel.ok()) return At(source.name, kernel.status());
  return kernel;
}

absl::StatusOr<std::unique_ptr<Kernel>> VulkanDevice::Build(const KernelSource& source) {
  HONE_RETURN_IF_ERROR(CheckSource(source, info().limits));
  HONE_ASSIGN_OR_RETURN(const SpecializedShader shader, compiler_.Compile(source));
  return VulkanKernel::Create(context_, source, shader);
}

absl::StatusOr<std::unique_ptr<Kernel>> VulkanDevice::Load(const KernelSource& source,
                                                           std::string_view binary) {
  HONE_RETURN_IF_ERROR(context_.health.Check());
  HONE_RETURN_IF_ERROR(CheckSource(source, info().limits));
  HONE_ASSIGN_OR_RETURN(const KernelBinary parts,
                        KernelBinary::Parse(binary, context_.physical.api_version));
  return VulkanKernel::Create(context_, source, parts.shader, parts.pipeline_cache);
}

absl::Status VulkanDevice::EnqueueBarrier(void* stream) {
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_SHADER_READ_BIT |
                                                 VK_ACCESS_SHADER_WRITE_BIT |
                                                 VK_ACCESS_UNIFORM_READ_BIT};
  vkCmdPipelineBarrier(static_cast<VkCommandBuffer>(stream), VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                       VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, nullptr, 0,
                       nullptr);
  return absl::OkStatus();
}

absl::Status VulkanDevice::CheckBackgroundUse() const {
  if (context_.owns_device || context_.handles.queue_mutex != nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "a VkQueue takes one thread at a time, so adopt the device with a queue_mutex that the "
      "application holds whenever it uses the queue");
}

absl::StatusOr<std::unique_ptr<Buffer>> VulkanDevice::Allocate(uint64_t bytes) {
  HONE_RETURN_IF_ERROR(context_.health.Check());
  return VulkanBuffer::Allocate(context_, bytes, MemoryPlace::kDevice);
}

absl::StatusOr<std::unique_ptr<Image>> VulkanDevice::AllocateImage(const ImageType& type,
                                                                   const Dimensions& extent) {
  HONE_RETURN_IF_ERROR(context_.health.Check());
  HONE_RETURN_IF_ERROR(CheckImageType(type));
  HONE_ASSIGN_OR_RETURN(std::unique_ptr<VulkanImage> image,
                        VulkanImage::Allocate(context_, type, extent));
  const std::scoped_lock lock(mutex_);
  HONE_RETURN_IF_ERROR(queue_.RunFirstTransition(*image));
  return image;
}

}  // namespace hone::vulkan
