#ifndef HONE_BACKENDS_VULKAN_TYPE_LAYOUT_H_
#define HONE_BACKENDS_VULKAN_TYPE_LAYOUT_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/data_type.h"
#include "hone/backends/type_checks.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/spirv_module.h"

// Sizes and offsets of the types of a specialized module.

namespace hone::vulkan {

struct Extent {
  uint64_t size = 0;  // Stops growing far above any device's memory, so that it cannot wrap.
  uint64_t alignment = 1;

  // Places `next` after what is there already.
  void Append(const Extent& next);
};

// The value of a constant that is a size, so at least 1.
absl::StatusOr<uint64_t> SizeConstant(const SpirvModule& spirv, uint32_t id);

// By the standard storage buffer layout, which is what Vulkan limits shared memory by.
absl::StatusOr<Extent> ExtentOf(const SpirvModule& spirv, uint32_t type);

// Of an OpTypeInt or an OpTypeFloat.
absl::StatusOr<ElementType> NumberType(const SpirvModule::Instruction& type);

// By the offsets and strides that the compiler gave a block. One that is too large to list has no
// fields.
BufferType BufferTypeOf(const SpirvModule& spirv, uint32_t block);

// The scalars of a push constant block, in the order of their declaration.
absl::StatusOr<std::vector<PushConstant>> ScalarsOf(const SpirvModule& spirv, uint32_t block);

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_TYPE_LAYOUT_H_
