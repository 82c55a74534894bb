#include "hone/backends/vulkan/spirv_module.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "spirv-tools/libspirv.h"
#include "spirv-tools/libspirv.hpp"

namespace hone::vulkan {
namespace {

bool IsAtomic(spv::Op op) {
  return (op >= spv::Op::OpAtomicLoad && op <= spv::Op::OpAtomicXor) ||
         op == spv::Op::OpAtomicFAddEXT || op == spv::Op::OpAtomicFMinEXT ||
         op == spv::Op::OpAtomicFMaxEXT;
}

}  // namespace

absl::StatusOr<SpirvModule> SpirvModule::Parse(std::span<const uint32_t> words) {
  constexpr size_t kHeaderWords = 5;
  SpirvModule parsed;
  size_t offset = kHeaderWords;
  Function* function = nullptr;
  std::vector<std::pair<uint32_t, uint32_t>> types;  // Of each id that has one.
  auto add = [&](const spv_parsed_instruction_t& raw) {
    const size_t skipped = 1 + (raw.type_id != 0 ? 1 : 0) + (raw.result_id != 0 ? 1 : 0);
    const Instruction instruction{static_cast<spv::Op>(raw.opcode), raw.type_id, raw.result_id,
                                  words.subspan(offset + skipped, raw.num_words - skipped)};
    offset += raw.num_words;
    if (instruction.op == spv::Op::OpFunction) function = &parsed.functions_[instruction.result];
    if (instruction.type != 0) types.emplace_back(instruction.result, instruction.type);
    if (function == nullptr) return parsed.Declare(instruction);
    for (const spv_parsed_operand_t& operand : std::span(raw.operands, raw.num_operands)) {
      if (operand.type == SPV_OPERAND_TYPE_ID)
        function->used_ids.push_back(raw.words[operand.offset]);
    }
    if (instruction.op == spv::Op::OpArrayLength) {
      function->measured_ids.push_back(instruction.operands[0]);
    }
    if (IsAtomic(instruction.op)) {
      // A pointer is nearly always made just before its use.
      const auto pointer = std::ranges::find(types.rbegin(), types.rend(), instruction.operands[0],
                                             &std::pair<uint32_t, uint32_t>::first);
      if (pointer != types.rend()) parsed.atomics_.push_back({instruction.op, pointer->second});
    }
    if (instruction.op == spv::Op::OpFunctionEnd) function = nullptr;
  };
  const spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
  const spv_result_t result = spvBinaryParse(
      context.CContext(), &add, words.data(), words.size(), nullptr,
      [](void* data, const spv_parsed_instruction_t* raw) {
        (*static_cast<decltype(add)*>(data))(*raw);
        return SPV_SUCCESS;
      },
      nullptr);
  if (result != SPV_SUCCESS) return absl::InvalidArgumentError("the SPIR-V is malformed");
  parsed.version_ = words[1];
  return parsed;
}

void SpirvModule::Declare(const Instruction& instruction) {
  const std::span<const uint32_t> operands = instruction.operands;
  const bool of_member =
      instruction.op == spv::Op::OpMemberName || instruction.op == spv::Op::OpMemberDecorate;
  if (of_member || instruction.op == spv::Op::OpName || instruction.op == spv::Op::OpDecorate) {
    const Target target = {operands[0], of_member ? operands[1] : kWhole};
    const std::span<const uint32_t> rest = operands.subspan(of_member ? 2 : 1);
    if (instruction.op == spv::Op::OpName || instruction.op == spv::Op::OpMemberName) {
      names_[target] = rest;
    } else {
      decorations_[{target, rest[0]}] = &rest[rest.size() > 1 ? 1 : 0];
    }
    return;
  }
  if (instruction.result != 0) index_of_id_[instruction.result] = declarations_.size();
  declarations_.push_back(instruction);
}

const SpirvModule::Instruction& SpirvModule::Declaration(uint32_t id) const {
  static constexpr Instruction kNone;
  const auto found = index_of_id_.find(id);
  return found == index_of_id_.end() ? kNone : declarations_[found->second];
}

const SpirvModule::Function* SpirvModule::FindFunction(uint32_t id) const {
  const auto found = functions_.find(id);
  return found == functions_.end() ? nullptr : &found->second;
}

std::optional<uint32_t> SpirvModule::Decoration(uint32_t id, spv::Decoration decoration,
                                                uint32_t member) const {
  const uint32_t* word = DecorationWord(id, decoration, member);
  return word == nullptr ? std::nullopt : std::optional(*word);
}

const uint32_t* SpirvModule::DecorationWord(uint32_t id, spv::Decoration decoration,
                                            uint32_t member) const {
  const auto found = decorations_.find({{id, member}, Word(decoration)});
  return found == decorations_.end() ? nullptr : found->second;
}

std::string SpirvModule::Name(uint32_t id, uint32_t member) const {
  const auto found = names_.find({id, member});
  return found == names_.end() ? "" : Text(found->second);
}

std::string SpirvModule::Text(std::span<const uint32_t> literal) {
  const std::string_view bytes(reinterpret_cast<const char*>(literal.data()), literal.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

}  // namespace hone::vulkan
