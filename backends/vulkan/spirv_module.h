#ifndef HONE_BACKENDS_VULKAN_SPIRV_MODULE_H_
#define HONE_BACKENDS_VULKAN_SPIRV_MODULE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace hone::vulkan {

// The numbers of the SPIR-V specification that reflection needs.
namespace spv {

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
  kTypePointer = 32,
  kConstant = 43,
  kConstantComposite = 44,
  kConstantNull = 46,
  kSpecConstant = 50,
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

}  // namespace spv

using SpirvWords = std::vector<uint32_t>;

// A valid module's declarations, indexed. It points into the words, which must outlive it.
class SpirvModule {
 public:
  struct Instruction {
    spv::Op op{};
    uint32_t type = 0;
    uint32_t result = 0;
    std::span<const uint32_t> operands;  // What follows the type and the result.
  };

  struct Function {
    std::vector<uint32_t> used_ids;
    std::vector<uint32_t> measured_ids;  // The blocks whose array's length it asks for.
  };

  static absl::StatusOr<SpirvModule> Parse(std::span<const uint32_t> words);

  // All that lies outside functions.
  const std::vector<Instruction>& declarations() const { return declarations_; }
  // An instruction with no opcode if `id` is not declared outside functions.
  const Instruction& Declaration(uint32_t id) const;
  // Null if `id` is not a function.
  const Function* FindFunction(uint32_t id) const;

  static constexpr uint32_t kWhole = ~0U;
  // The decoration's first literal, or 0 if it takes none.
  std::optional<uint32_t> Decoration(uint32_t id, spv::Decoration decoration,
                                     uint32_t member = kWhole) const;
  // Empty where names were stripped.
  std::string Name(uint32_t id, uint32_t member = kWhole) const;

  static std::string Text(std::span<const uint32_t> literal);

 private:
  using Target = std::pair<uint32_t, uint32_t>;  // An id and a member.

  void Declare(const Instruction& instruction);

  std::vector<Instruction> declarations_;
  absl::flat_hash_map<uint32_t, size_t> index_of_id_;
  absl::flat_hash_map<uint32_t, Function> functions_;
  absl::flat_hash_map<std::pair<Target, uint32_t>, uint32_t> decorations_;
  absl::flat_hash_map<Target, std::span<const uint32_t>> names_;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_SPIRV_MODULE_H_
