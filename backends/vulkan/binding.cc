#include "hone/backends/vulkan/binding.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/backends/vulkan/type_layout.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

using spv::Decoration;
using spv::Op;
using Instruction = SpirvModule::Instruction;

// GLSL puts a block's qualifiers on each of its members.
bool HasQualifier(const SpirvModule& spirv, const Instruction& variable, Decoration qualifier) {
  if (spirv.Decoration(variable.result, qualifier)) return true;
  const Instruction& block = spirv.Declaration(spirv.ValueType(variable));
  if (block.op != Op::OpTypeStruct) return false;
  for (uint32_t member = 0; member < block.operands.size(); ++member) {
    if (!spirv.Decoration(block.result, qualifier, member)) return false;
  }
  return true;
}

absl::Status ReadImage(const SpirvModule& spirv, const Instruction& image, Binding& binding) {
  // The operands are the sampled type, Dim, Depth, Arrayed, MS, Sampled and the format.
  const std::span<const uint32_t> operands = image.operands;
  if (operands[1] > Word(spv::Dim::Dim3D) || operands[4] != 0) {
    return absl::InvalidArgumentError(
        "must be a 1D, 2D or 3D image: cubes, texel buffers and multisampling are not supported");
  }
  binding.image_shape = {static_cast<uint8_t>(operands[1] + 1), operands[3] != 0};
  HONE_ASSIGN_OR_RETURN(binding.sampled_type, NumberType(spirv.Declaration(operands[0])));
  constexpr uint32_t kWithoutSampler = 2;
  if (operands[5] != kWithoutSampler) return absl::OkStatus();
  binding.kind = Binding::Kind::kStorageImage;
  if (const auto format = static_cast<spv::ImageFormat>(operands[6]);
      format != spv::ImageFormat::Unknown) {
    HONE_ASSIGN_OR_RETURN(
        binding.format,
        FormatNamed(absl::StrReplaceAll(spv::ImageFormatToString(format), {{"Snorm", "_snorm"}})));
  }
  return absl::OkStatus();
}

absl::Status ReadType(const SpirvModule& spirv, const Instruction& variable, Binding& binding) {
  const Instruction& type = spirv.Declaration(spirv.ValueType(variable));
  switch (type.op) {
    case Op::OpTypeStruct:
      // Before SPIR-V 1.3, a storage buffer was a uniform that is decorated otherwise.
      if (variable.operands[0] == Word(spv::StorageClass::Uniform) &&
          spirv.Decoration(type.result, Decoration::Block)) {
        binding.kind = Binding::Kind::kUniformBuffer;
      }
      if (binding.name.empty()) binding.name = spirv.Name(type.result);
      binding.types = {BufferTypeOf(spirv, type.result)};
      return absl::OkStatus();
    case Op::OpTypeImage:
      binding.kind = Binding::Kind::kSampledImage;
      return ReadImage(spirv, type, binding);
    case Op::OpTypeSampledImage:
      binding.kind = Binding::Kind::kCombinedImageSampler;
      return ReadImage(spirv, spirv.Declaration(type.operands[0]), binding);
    case Op::OpTypeSampler:
      binding.kind = Binding::Kind::kSampler;
      return absl::OkStatus();
    default:
      return absl::InvalidArgumentError(
          "must be one buffer, image or sampler: arrays of descriptors are not supported");
  }
}

}  // namespace

std::string_view Describe(Binding::Kind kind) {
  constexpr auto kKinds =
      std::to_array<std::string_view>({"a storage buffer", "a uniform buffer", "a storage image",
                                       "a sampled image", "a combined image sampler", "a sampler"});
  return kKinds[static_cast<size_t>(kind)];
}

std::string PlaceText(const Binding& binding) {
  return absl::StrCat("binding ", binding.index,
                      binding.set == 0 ? "" : absl::StrCat(" of set ", binding.set));
}

absl::StatusOr<Binding> ReflectBinding(const SpirvModule& spirv, const Instruction& variable) {
  Binding binding{.set = spirv.Decoration(variable.result, Decoration::DescriptorSet).value_or(0),
                  .index = spirv.Decoration(variable.result, Decoration::Binding).value_or(0),
                  .name = spirv.Name(variable.result)};
  HONE_RETURN_IF_ERROR(At(PlaceText(binding), ReadType(spirv, variable, binding)));
  binding.may_read = !HasQualifier(spirv, variable, Decoration::NonReadable);
  binding.may_write = !HasQualifier(spirv, variable, Decoration::NonWritable) &&
                      (binding.kind == Binding::Kind::kStorageBuffer ||
                       binding.kind == Binding::Kind::kStorageImage);
  return binding;
}

uint32_t PositionOf(uint32_t set, uint32_t index, std::span<const Binding> bindings) {
  const auto is_it = [&](const Binding& each) { return each.set == set && each.index == index; };
  return std::ranges::find_if(bindings, is_it) - bindings.begin();
}

absl::StatusOr<SpirvWords> Renumber(const SpirvWords& words, std::span<const Binding> bindings) {
  HONE_ASSIGN_OR_RETURN(const SpirvModule spirv, SpirvModule::Parse(words));
  SpirvWords moved = words;
  for (const Instruction& variable : spirv.declarations()) {
    const uint32_t* set = spirv.DecorationWord(variable.result, Decoration::DescriptorSet);
    const uint32_t* index = spirv.DecorationWord(variable.result, Decoration::Binding);
    if (set == nullptr || index == nullptr) continue;
    // A variable that is not used lands past the end, where it aliases none that is.
    moved[index - words.data()] = PositionOf(*set, *index, bindings);
    moved[set - words.data()] = 0;
  }
  return moved;
}

}  // namespace hone::vulkan
