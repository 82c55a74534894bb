#include "hone/backends/vulkan/type_layout.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

using spv::Op;

constexpr uint64_t kHuge = uint64_t{1} << 48;
constexpr int kMaxTypeDepth = 256;
constexpr int kMaxTypeParts = 1'000'000;

uint64_t RoundUp(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

Extent Repeat(const Extent& element, uint64_t count) {
  const uint64_t stride = RoundUp(element.size, element.alignment);
  return {stride > kHuge / count ? kHuge : stride * count, element.alignment};
}

// Takes one type apart. Types share their parts, so a short module can describe an endless walk.
class TypeWalk {
 public:
  explicit TypeWalk(const SpirvModule& spirv) : spirv_(spirv) {}

  absl::StatusOr<Extent> Measure(uint32_t type_id, int depth);
  absl::Status AddScalars(uint32_t type_id, int depth, const std::string& name, uint64_t offset,
                          std::vector<PushConstant>& scalars);

 private:
  absl::Status Step(int depth) {
    if (depth <= kMaxTypeDepth && ++parts_ <= kMaxTypeParts) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("a type is past the limit of ", kMaxTypeDepth,
                                                   " levels or ", kMaxTypeParts, " parts"));
  }

  const SpirvModule& spirv_;
  int parts_ = 0;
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

absl::Status TypeWalk::AddScalars(uint32_t type_id, int depth, const std::string& name,
                                  uint64_t offset, std::vector<PushConstant>& scalars) {
  HONE_RETURN_IF_ERROR(Step(depth));
  constexpr uint64_t kBeyondAnyDevice = 1 << 16;
  if (offset > kBeyondAnyDevice || scalars.size() > kBeyondAnyDevice) {
    return absl::FailedPreconditionError("the push constants are too large; use a buffer");
  }
  const SpirvModule::Instruction& type = spirv_.Declaration(type_id);
  if (type.op == Op::OpTypeInt || type.op == Op::OpTypeFloat) {
    scalars.push_back({name, static_cast<uint32_t>(offset), type.operands[0] / 8});
  } else if (type.op == Op::OpTypeStruct) {
    for (uint32_t i = 0; i < type.operands.size(); ++i) {
      const uint32_t start = spirv_.Decoration(type_id, spv::Decoration::Offset, i).value_or(0);
      HONE_RETURN_IF_ERROR(AddScalars(type.operands[i], depth + 1, spirv_.Name(type_id, i),
                                      offset + start, scalars));
    }
  } else if (type.op == Op::OpTypeVector || type.op == Op::OpTypeArray) {
    HONE_ASSIGN_OR_RETURN(const Extent element, Measure(type.operands[0], depth + 1));
    const uint64_t stride =
        spirv_.Decoration(type_id, spv::Decoration::ArrayStride).value_or(element.size);
    HONE_ASSIGN_OR_RETURN(const uint64_t count, type.op == Op::OpTypeVector
                                                    ? type.operands[1]
                                                    : SizeConstant(spirv_, type.operands[1]));
    for (uint64_t i = 0; i < count; ++i) {
      HONE_RETURN_IF_ERROR(AddScalars(type.operands[0], depth + 1, absl::StrCat(name, "[", i, "]"),
                                      offset + (i * stride), scalars));
    }
  } else {
    return absl::InvalidArgumentError(absl::StrCat(
        "push constant \"", name, "\" must be a number, or a vector or array of them"));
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

absl::StatusOr<std::vector<PushConstant>> ScalarsOf(const SpirvModule& spirv, uint32_t block) {
  std::vector<PushConstant> scalars;
  HONE_RETURN_IF_ERROR(TypeWalk(spirv).AddScalars(block, 0, "", 0, scalars));
  return scalars;
}

}  // namespace hone::vulkan
