#ifndef HONE_BACKENDS_VULKAN_DEVICE_H_
#define HONE_BACKENDS_VULKAN_DEVICE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/queue.h"
#include "hone/backends/vulkan/shader_compiler.h"
#include "hone/backends/vulkan/staging.h"
#include "hone/backends/vulkan/vulkan_backend.h"

namespace hone::vulkan {

class VulkanDevice final : public Device {
 public:
  // With `owns_device`, destroys the VkDevice in the end.
  static std::unique_ptr<Device> Create(PhysicalDevice physical, const VulkanHandles& handles,
                                        bool owns_device);

  const DeviceInfo& info() const override { return context_.physical.info; }
  absl::StatusOr<std::unique_ptr<Kernel>> Compile(const KernelSource& source) override;
  absl::StatusOr<std::unique_ptr<Kernel>> Load(const KernelSource& source,
                                               std::string_view binary) override;
  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(uint64_t bytes) override;
  absl::StatusOr<std::unique_ptr<Image>> AllocateImage(const ImageType& type,
                                                       const Dimensions& extent) override;

  absl::Status Write(std::span<const std::byte> from, const BufferView& to) override {
    const std::scoped_lock lock(mutex_);
    return staging_.Write(from, to);
  }
  absl::Status Read(const BufferView& from, std::span<std::byte> to) override {
    const std::scoped_lock lock(mutex_);
    return staging_.Read(from, to);
  }
  absl::StatusOr<std::vector<absl::Duration>> Run(std::span<const Command> commands,
                                                  absl::Duration timeout) override {
    const std::scoped_lock lock(mutex_);
    return queue_.Run(commands, timeout);
  }

  absl::Status EnqueueBarrier(void* stream) override;
  absl::Status CheckBackgroundUse() const override;

  void ReleaseDescriptorSets(VkCommandBuffer commands) {
    context_.descriptor_sets.Release(commands);
  }

 private:
  VulkanDevice(PhysicalDevice physical, const VulkanHandles& handles, FeatureSet features,
               bool owns_device);

  absl::StatusOr<std::unique_ptr<Kernel>> Build(const KernelSource& source);

  Context context_;
  ShaderCompiler compiler_;
  std::mutex mutex_;  // For the queue and the staging buffer.
  Queue queue_;
  Staging staging_;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_DEVICE_H_
