#ifndef HONE_BACKENDS_VULKAN_SPIRV_NUMBERS_H_
#define HONE_BACKENDS_VULKAN_SPIRV_NUMBERS_H_

#include <cstdint>

// The numbers of the SPIR-V specification that reflection needs.
namespace hone::vulkan::spv {

inline constexpr uint32_t kMagic = 0x07230203;
inline constexpr uint32_t kGlCompute = 5;       // An execution model.
inline constexpr uint32_t kLocalSize = 17;      // An execution mode.
inline constexpr uint32_t kLocalSizeId = 38;    // An execution mode.
inline constexpr uint32_t kWorkgroupSize = 25;  // A built-in.

enum class Op : uint16_t {
  kName = 5,
  kMemberName = 6,
  kEntryPoint = 15,
  kExecutionMode = 16,
  kCapability = 17,
  kTypeBool = 20,
  kTypeInt = 21,
  kTypeFloat = 22,
  kTypeVector = 23,
  kTypeMatrix = 24,
  kTypeArray = 28,
  kTypeStruct = 30,
  kConstant = 43,
  kConstantComposite = 44,
  kConstantNull = 46,
  kSpecConstantComposite = 51,
  kFunction = 54,
  kFunctionEnd = 56,
  kVariable = 59,
  kArrayLength = 68,
  kDecorate = 71,
  kMemberDecorate = 72,
  kExecutionModeId = 331,
};

enum class Decoration : uint8_t {
  kSpecId = 1,
  kBlock = 2,
  kArrayStride = 6,
  kBuiltIn = 11,
  kBinding = 33,
  kDescriptorSet = 34,
  kOffset = 35,
};

enum class StorageClass : uint16_t {
  kUniformConstant = 0,
  kUniform = 2,
  kWorkgroup = 4,
  kPushConstant = 9,
  kStorageBuffer = 12,
};

enum class Capability : uint16_t {
  kFloat16 = 9,
  kFloat64 = 10,
  kInt64 = 11,
  kInt64Atomics = 12,
  kInt16 = 22,
  kInt8 = 39,
  kStorageBuffer16BitAccess = 4433,
  kStorageBuffer8BitAccess = 4448,
  kVulkanMemoryModel = 5345,
  kCooperativeMatrix = 6022,
  kAtomicFloat32Add = 6033,
};

}  // namespace hone::vulkan::spv

#endif  // HONE_BACKENDS_VULKAN_SPIRV_NUMBERS_H_
