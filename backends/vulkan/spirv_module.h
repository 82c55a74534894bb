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

#define SPV_ENABLE_UTILITY_CODE        // For the names of enumerators.
#include "spirv/unified1/spirv.hpp11"  // IWYU pragma: export

namespace hone::vulkan {

using SpirvWords = std::vector<uint32_t>;

// An enumerator of the specification, as it stands among an instruction's operands.
constexpr uint32_t Word(auto enumerator) { return static_cast<uint32_t>(enumerator); }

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

  struct Atomic {
    spv::Op op{};
    uint32_t pointer_type = 0;
  };

  static absl::StatusOr<SpirvModule> Parse(std::span<const uint32_t> words);

  uint32_t version() const { return version_; }
  // The atomic instructions of all functions.
  const std::vector<Atomic>& atomics() const { return atomics_; }

  // All that lies outside functions.
  const std::vector<Instruction>& declarations() const { return declarations_; }
  // An instruction with no opcode if `id` is not declared outside functions.
  const Instruction& Declaration(uint32_t id) const;
  // The type that a variable points to.
  uint32_t ValueType(const Instruction& variable) const {
    return Declaration(variable.type).operands[1];
  }
  // Null if `id` is not a function.
  const Function* FindFunction(uint32_t id) const;

  static constexpr uint32_t kWhole = ~0U;
  // The decoration's first literal, or its own number if it takes none.
  std::optional<uint32_t> Decoration(uint32_t id, spv::Decoration decoration,
                                     uint32_t member = kWhole) const;
  // Where that word is in the module, or null.
  const uint32_t* DecorationWord(uint32_t id, spv::Decoration decoration,
                                 uint32_t member = kWhole) const;
  // Empty where names were stripped.
  std::string Name(uint32_t id, uint32_t member = kWhole) const;

  static std::string Text(std::span<const uint32_t> literal);

 private:
  using Target = std::pair<uint32_t, uint32_t>;  // An id and a member.

  void Declare(const Instruction& instruction);

  uint32_t version_ = 0;
  std::vector<Atomic> atomics_;
  std::vector<Instruction> declarations_;
  absl::flat_hash_map<uint32_t, size_t> index_of_id_;
  absl::flat_hash_map<uint32_t, Function> functions_;
  absl::flat_hash_map<std::pair<Target, uint32_t>, const uint32_t*> decorations_;
  absl::flat_hash_map<Target, std::span<const uint32_t>> names_;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_SPIRV_MODULE_H_
