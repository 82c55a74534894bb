#ifndef HONE_BACKENDS_VULKAN_KERNEL_H_
#define HONE_BACKENDS_VULKAN_KERNEL_H_

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/specialization.h"
#include "hone/backends/vulkan/spirv_module.h"

namespace hone::vulkan {

// A compute pipeline.
class VulkanKernel final : public Kernel {
 public:
  static absl::StatusOr<std::unique_ptr<Kernel>> Create(const Context& context,
                                                        const KernelSource& source,
                                                        const SpecializedShader& shader,
                                                        std::string_view pipeline_cache = "");

  std::string CodeFingerprint() const override;
  std::string Binary() const override;
  absl::Status Check(const Dimensions& groups,
                     std::span<const KernelArgument> arguments) const override;
  absl::Status Enqueue(void* stream, const Dimensions& groups,
                       std::span<const KernelArgument> arguments) const override;

 private:
  // A binding, as Enqueue needs it.
  struct Socket {
    uint32_t index;
    uint64_t max_range;
    uint64_t slack_mask;
    uint64_t misaligned_bits;

    VkDescriptorBufferInfo Describe(const BufferView& view) const;
  };

  // A push constant, likewise.
  struct PushSlot {
    uint32_t offset;
    uint32_t size;
  };

  using Pipeline = Owned<VkPipeline, vkDestroyPipeline>;

  VulkanKernel(const Context& context, const KernelSource& source, const SpecializedShader& shader);

  absl::Status CreateLayout();
  absl::Status CreateDescriptorTemplate();
  absl::Status CreatePipeline(VkPipelineCache cache, Pipeline& pipeline) const;
  absl::Status CheckArguments(std::span<const KernelArgument> arguments) const;
  absl::Status CheckBuffer(const Binding& binding, const BufferView& view) const;
  uint64_t MaxRange(const Binding& binding) const;
  uint64_t Alignment(const Binding& binding) const;

  const Context& context_;
  std::string name_;
  ShaderInterface interface_;
  // Each ends with one that no argument fills, which spares Enqueue a comparison.
  std::vector<Socket> sockets_;
  std::vector<PushSlot> push_slots_;
  SpirvWords words_;
  uint32_t subgroup_size_;
  Owned<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout, vkDestroyPipelineLayout> layout_;
  Owned<VkDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate> descriptors_;
  Pipeline pipeline_;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_KERNEL_H_
