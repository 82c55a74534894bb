#ifndef HONE_BACKENDS_VULKAN_KERNEL_H_
#define HONE_BACKENDS_VULKAN_KERNEL_H_

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/argument_map.h"
#include "hone/backends/vulkan/context.h"
#include "hone/backends/vulkan/image.h"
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
  std::map<std::string, uint32_t> ConstantIds() const override { return constant_ids_; }
  absl::Status Check(const Dimensions& groups,
                     std::span<const KernelArgument> arguments) const override;
  absl::Status Enqueue(void* stream, const Dimensions& groups,
                       std::span<const KernelArgument> arguments) const override;

 private:
  // A binding, as Enqueue needs it.
  struct Socket {
    uint32_t ordinal;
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

  union Descriptor {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
  };

  VulkanKernel(const Context& context, const KernelSource& source, const SpecializedShader& shader,
               ArgumentMap map);

  // The binding that the pipeline has for the entry of `map_` at `index`.
  uint32_t BindingNumber(size_t index) const;
  absl::Status CreateSamplers();
  absl::Status CreateLayout();
  absl::Status CreateDescriptorTemplate();
  absl::Status CreatePipeline(VkPipelineCache cache, Pipeline& pipeline) const;

  // Enqueue, for a kernel with images, samplers or addresses.
  [[gnu::noinline]] absl::Status EnqueueAnyKind(void* stream, const Dimensions& groups,
                                                std::span<const KernelArgument> arguments) const;
  // False if the argument does not fit the entry of `map_` at `index`.
  bool Describe(size_t index, const KernelArgument& argument, Descriptor& descriptor) const;
  [[gnu::noinline]] absl::Status BindNewSet(VkCommandBuffer commands,
                                            const Descriptor* descriptors) const;
  absl::Status Record(void* stream, const Dimensions& groups, const Descriptor* descriptors,
                      const std::byte* push) const;

  const Context& context_;
  std::string name_;
  ShaderInterface interface_;
  ArgumentMap map_;
  bool takes_only_buffers_;
  bool is_renumbered_;  // Whether the bindings are moved to the start of set 0.
  // Each ends with one that no argument fills, which spares Enqueue a comparison.
  std::vector<Socket> sockets_;
  std::vector<PushSlot> push_slots_;
  SpirvWords words_;
  std::map<std::string, uint32_t> constant_ids_;
  uint32_t subgroup_size_;
  std::deque<OwnedSampler> samplers_;  // For each entry of `map_`, and null for most.
  Owned<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout, vkDestroyPipelineLayout> layout_;
  Owned<VkDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate> descriptors_;
  Pipeline pipeline_;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_KERNEL_H_
