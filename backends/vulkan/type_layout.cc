#include "hone/backends/vulkan/type_layout.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

using spv::Decoration;
using spv::Op;
using Instruction = SpirvModule::Instruction;

constexpr uint64_t kHuge = uint64_t{1} << 48;
constexpr int kMaxTypeDepth = 256;
constexpr size_t kMaxFields = 4096;
constexpr uint64_t kMaxBlockBytes = uint64_t{1} << 30;
constexpr int kMaxTypeParts = 1'000'000;

uint64_t RoundUp(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

Extent Repeat(const Extent& element, uint64_t count) {
  const uint64_t stride = RoundUp(element.size, element.alignment);
  return {stride > kHuge / count ? kHuge : stride * count, element.alignment};
}

// Where a value lies in its block. A matrix has its layout from the member that holds it.
struct Place {
  std::string name;
  uint64_t offset = 0;
  uint32_t matrix_stride = 0;
  bool is_row_major = false;
};

Place PlaceOfMember(const SpirvModule& spirv, uint32_t type, uint32_t member, const Place& whole) {
  std::string name = spirv.Name(type, member);
  if (name.empty()) name = absl::StrCat("member", member);
  return {whole.name.empty() ? name : absl::StrCat(whole.name, ".", name),
          whole.offset + spirv.Decoration(type, Decoration::Offset, member).value_or(0),
          spirv.Decoration(type, Decoration::MatrixStride, member).value_or(0),
          spirv.Decoration(type, Decoration::RowMajor, member).has_value()};
}

bool IsArray(const Instruction& type) {
  return type.op == Op::OpTypeArray || type.op == Op::OpTypeRuntimeArray;
}

absl::Status TooLarge() {
  return absl::FailedPreconditionError("the push constants are too large; use a buffer");
}

// Takes one type apart. Types share their parts, so a short module can describe an endless walk.
class TypeWalk {
 public:
  explicit TypeWalk(const SpirvModule& spirv) : spirv_(spirv) {}

  absl::StatusOr<Extent> Measure(uint32_t type_id, int depth);
  absl::Status AddFields(uint32_t type_id, int depth, const Place& place);

  std::vector<Field>& fields() { return fields_; }
  // The type that the field at an offset points to, if it is a buffer reference.
  const std::map<uint32_t, uint32_t>& pointees() const { return pointees_; }

 private:
  absl::Status AddNumbers(uint32_t type_id, uint32_t count, const Place& place);
  absl::Status AddMembers(const Instruction& type, int depth, const Place& place);
  absl::Status AddMatrix(const Instruction& type, const Place& place);
  absl::Status AddArray(const Instruction& type, int depth, const Place& place);
  absl::Status RepeatFields(size_t first, uint64_t count, uint64_t stride, const std::string& name);

  absl::Status Step(int depth) {
    if (depth <= kMaxTypeDepth && ++parts_ <= kMaxTypeParts) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("a type is past the limit of ", kMaxTypeDepth,
                                                   " levels or ", kMaxTypeParts, " parts"));
  }

  const SpirvModule& spirv_;
  int parts_ = 0;
  std::vector<Field> fields_;
  std::map<uint32_t, uint32_t> pointees_;
};

absl::StatusOr<Extent> TypeWalk::Measure(uint32_t type_id, int depth) {
  HONE_RETURN_IF_ERROR(Step(depth));
  const SpirvModule::Instruction& type = spirv_.Declaration(type_id);
  if (type.op == Op::OpTypeBool) return Extent{4, 4};
  if (type.op == Op::OpTypeInt || type.op == Op::OpTypeFloat) {
    return Extent{type.operands[0] / 8, type.operands[0] / 8};
  }
  if (type.op == Op::OpTypeStruct) {
    Extent whole;
    for (const uint32_t member_type : type.operands) {
      HONE_ASSIGN_OR_RETURN(const Extent member, Measure(member_type, depth + 1));
      whole.Append(member);
    }
    return Repeat(whole, 1);
  }
  if (type.op != Op::OpTypeVector && type.op != Op::OpTypeMatrix && type.op != Op::OpTypeArray) {
    return absl::InvalidArgumentError("a shared variable has a type of no known size");
  }
  HONE_ASSIGN_OR_RETURN(const Extent element, Measure(type.operands[0], depth + 1));
  const uint32_t count = type.operands[1];
  if (type.op == Op::OpTypeVector) {
    return Extent{element.size * count, element.size * std::bit_ceil(count)};
  }
  if (type.op == Op::OpTypeMatrix) return Repeat(element, count);
  HONE_ASSIGN_OR_RETURN(const uint64_t length, SizeConstant(spirv_, count));
  return Repeat(element, length);
}

absl::Status TypeWalk::AddFields(uint32_t type_id, int depth, const Place& place) {
  HONE_RETURN_IF_ERROR(Step(depth));
  if (place.offset > kMaxBlockBytes || fields_.size() > kMaxFields) return TooLarge();
  const Instruction& type = spirv_.Declaration(type_id);
  if (IsArray(type)) return AddArray(type, depth, place);
  if (type.op == Op::OpTypeStruct) return AddMembers(type, depth, place);
  if (type.op == Op::OpTypeMatrix) return AddMatrix(type, place);
  if (type.op == Op::OpTypeVector) return AddNumbers(type.operands[0], type.operands[1], place);
  if (type.op != Op::OpTypePointer) return AddNumbers(type_id, 1, place);
  fields_.push_back({place.name, ElementType::kUint64, 1, static_cast<uint32_t>(place.offset)});
  pointees_[fields_.back().offset] = type.operands[1];
  return absl::OkStatus();
}

absl::Status TypeWalk::AddNumbers(uint32_t type_id, uint32_t count, const Place& place) {
  const absl::StatusOr<ElementType> type = NumberType(spirv_.Declaration(type_id));
  if (!type.ok()) return At(place.name, type.status());
  fields_.push_back({place.name, *type, count, static_cast<uint32_t>(place.offset)});
  return absl::OkStatus();
}

absl::Status TypeWalk::AddMembers(const Instruction& type, int depth, const Place& place) {
  for (uint32_t member = 0; member < type.operands.size(); ++member) {
    HONE_RETURN_IF_ERROR(AddFields(type.operands[member], depth + 1,
                                   PlaceOfMember(spirv_, type.result, member, place)));
  }
  return absl::OkStatus();
}

absl::Status TypeWalk::AddMatrix(const Instruction& type, const Place& place) {
  const Instruction& column = spirv_.Declaration(type.operands[0]);
  uint32_t lines = type.operands[1];
  uint32_t length = column.operands[1];
  if (place.is_row_major) std::swap(lines, length);
  HONE_RETURN_IF_ERROR(AddNumbers(column.operands[0], length, place));
  return RepeatFields(fields_.size() - 1, lines, place.matrix_stride, place.name);
}

// Of an array with no stated length, only the first element.
absl::Status TypeWalk::AddArray(const Instruction& type, int depth, const Place& place) {
  const size_t first = fields_.size();
  HONE_RETURN_IF_ERROR(AddFields(type.operands[0], depth + 1, place));
  if (type.op == Op::OpTypeRuntimeArray) return absl::OkStatus();
  HONE_ASSIGN_OR_RETURN(const uint64_t count, SizeConstant(spirv_, type.operands[1]));
  return RepeatFields(first, count,
                      spirv_.Decoration(type.result, Decoration::ArrayStride).value_or(0),
                      place.name);
}

// Makes the fields from `first` on, which are one element of the array `name`, into all of it.
absl::Status TypeWalk::RepeatFields(size_t first, uint64_t count, uint64_t stride,
                                    const std::string& name) {
  const std::vector<Field> element(fields_.begin() + static_cast<ptrdiff_t>(first), fields_.end());
  if (count > kMaxBlockBytes || count * stride > kMaxBlockBytes) return TooLarge();
  if (element.size() == 1 && element[0].name == name &&
      element[0].end() == element[0].offset + stride) {
    fields_.back().count *= count;
    return absl::OkStatus();
  }
  if (first + (count * std::max<size_t>(element.size(), 1)) > kMaxFields) return TooLarge();
  fields_.resize(first);
  for (uint64_t index = 0; index < count; ++index) {
    for (Field field : element) {
      field.name.insert(name.size(), absl::StrCat("[", index, "]"));
      field.offset += index * stride;
      fields_.push_back(std::move(field));
    }
  }
  return absl::OkStatus();
}

}  // namespace

void Extent::Append(const Extent& next) {
  size = std::min(RoundUp(size, next.alignment) + next.size, kHuge);
  alignment = std::max(alignment, next.alignment);
}

absl::StatusOr<uint64_t> SizeConstant(const SpirvModule& spirv, uint32_t id) {
  const SpirvModule::Instruction& constant = spirv.Declaration(id);
  if (constant.op != Op::OpConstant && constant.op != Op::OpConstantNull) {
    return absl::InvalidArgumentError(
        "a size cannot be worked out from the specialization constants; use 32-bit integers");
  }
  const std::span<const uint32_t> words = constant.operands;
  const uint64_t value =
      words.empty() ? 0 : words[0] | (words.size() > 1 ? uint64_t{words[1]} << 32 : 0);
  if (value == 0 || std::bit_cast<int32_t>(words.back()) < 0) {
    return absl::InvalidArgumentError(
        "with these constants an array or the workgroup has a size below 1");
  }
  return value;
}

absl::StatusOr<Extent> ExtentOf(const SpirvModule& spirv, uint32_t type) {
  return TypeWalk(spirv).Measure(type, 0);
}

absl::StatusOr<ElementType> NumberType(const Instruction& type) {
  if (type.op == Op::OpTypeInt) {
    return TypeNamed(absl::StrCat(type.operands[1] != 0 ? "int" : "uint", type.operands[0]));
  }
  if (type.op != Op::OpTypeFloat) return absl::InvalidArgumentError("its type is not a number");
  if (type.operands.size() == 1) return TypeNamed(absl::StrCat("float", type.operands[0]));
  switch (static_cast<spv::FPEncoding>(type.operands[1])) {
    case spv::FPEncoding::BFloat16KHR:
      return ElementType::kBfloat16;
    case spv::FPEncoding::Float8E4M3EXT:
      return ElementType::kFloat8E4M3;
    case spv::FPEncoding::Float8E5M2EXT:
      return ElementType::kFloat8E5M2;
    default:
      return absl::InvalidArgumentError("its float has an unknown encoding");
  }
}

BufferType BufferTypeOf(const SpirvModule& spirv, uint32_t block) {
  TypeWalk walk(spirv);
  const Instruction& type = spirv.Declaration(block);
  const bool has_members = type.op == Op::OpTypeStruct && !type.operands.empty();
  const Instruction& last = spirv.Declaration(has_members ? type.operands.back() : 0);
  if (IsArray(last) && type.operands.size() == 1) {
    Place element = PlaceOfMember(spirv, block, 0, {});
    element.name.clear();
    if (!walk.AddFields(last.operands[0], 0, element).ok()) return {};
    return {{std::move(walk.fields()),
             spirv.Decoration(last.result, Decoration::ArrayStride).value_or(0)}};
  }
  if (!walk.AddFields(block, 0, {}).ok()) return {};
  uint64_t end = 0;
  for (const Field& field : walk.fields()) end = std::max(end, field.end());
  return {{std::move(walk.fields()), static_cast<uint32_t>(end)},
          last.op == Op::OpTypeRuntimeArray ? BufferType::Form::kHeaderAndArray
                                            : BufferType::Form::kOne};
}

absl::StatusOr<std::vector<PushConstant>> ScalarsOf(const SpirvModule& spirv, uint32_t block) {
  TypeWalk walk(spirv);
  HONE_RETURN_IF_ERROR(walk.AddFields(block, 0, {}));
  constexpr uint64_t kBeyondAnyDevice = 1 << 16;
  std::vector<PushConstant> scalars;
  for (const Field& field : walk.fields()) {
    if (field.end() > kBeyondAnyDevice || scalars.size() > kBeyondAnyDevice) return TooLarge();
    for (uint32_t index = 0; index < field.count; ++index) {
      const auto offset = static_cast<uint32_t>(field.offset + (index * SizeOf(field.type)));
      scalars.push_back({field.count == 1 ? field.name : absl::StrCat(field.name, "[", index, "]"),
                         offset, field.type});
      if (const auto pointee = walk.pointees().find(offset); pointee != walk.pointees().end()) {
        scalars.back().pointee = BufferTypeOf(spirv, pointee->second);
      }
    }
  }
  return scalars;
}

}  // namespace hone::vulkan
