#include "hone/backends/cuda/signature.h"

#include <algorithm>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/type_checks.h"
#include "hone/backends/value_arguments.h"
#include "hone/util/status_macros.h"

namespace hone::cuda {
namespace {

using Kind = DeclaredArgument::Kind;
using Use = Signature::Slot::Use;

constexpr uint32_t kAddressBytes = 8;
constexpr uint32_t kTensorMapBytes = 128;

Field NumbersOf(const ProbedType& type, uint32_t bytes) {
  const ElementType element = *type.element_type();
  return {.type = element, .count = static_cast<uint32_t>(bytes / SizeOf(element))};
}

std::string Spelling(const ProbedType& type) {
  if (type.is_pointer != 0) return "a pointer";
  if (type.element_type()) return TypeText(NumbersOf(type, type.size));
  return absl::StrCat("a value of ", type.size, " bytes");
}

// The compiler's layout of the fields that `whole` names. `fields` has its answer for each.
absl::StatusOr<RecordType> LayoutOf(WholeArgument whole, const ProbedType& type,
                                    std::span<const ProbedType> fields) {
  RecordType layout = {NamedFields(whole), type.element_size};
  for (size_t index = 0; index < fields.size(); ++index) {
    Field& field = layout.fields[index];
    const ProbedType& taken = fields[index];
    if (taken.size == 0) {
      return ParameterMismatch(whole.front(), "a type that has no field ", field.name);
    }
    // For what is no number, such as a pointer or an enum, the given type has to be trusted.
    if (taken.is_pointer == 0) field.type = taken.element_type().value_or(field.type);
    field.count = taken.size / SizeOf(field.type);
    field.offset = taken.offset;
  }
  return layout;
}

absl::Status MatchElements(WholeArgument whole, const ProbedType& type,
                           std::span<const ProbedType> fields) {
  const DeclaredArgument& buffer = whole.front();
  if (buffer.reinterpret) return absl::OkStatus();
  BufferType taken;
  if (type.element_type()) {
    taken.record = {{NumbersOf(type, type.element_size)}, type.element_size};
  } else if (!fields.empty() && type.element_size != 0) {
    HONE_ASSIGN_OR_RETURN(taken.record, LayoutOf(whole, type, fields));
  }
  return CheckBufferType(buffer, {&taken, 1});
}

absl::Status MatchVariable(WholeArgument whole, const ProbedType& variable,
                           std::span<const ProbedType> fields) {
  if (variable.size == 0) return absl::OkStatus();
  if (variable.is_pointer != 0) {
    return ArgumentError(
        whole.front(), "the variable is a pointer, but a symbol must hold the numbers themselves");
  }
  if (whole.front().kind == Kind::kBuffer) return MatchElements(whole, variable, fields);
  return variable.element_type() ? CheckScalarType(whole.front(), *variable.element_type())
                                 : absl::OkStatus();
}

// The offset of each scalar in its parameter.
absl::StatusOr<std::vector<uint32_t>> PlaceValue(WholeArgument whole, const ProbedType& type,
                                                 std::span<const ProbedType> fields) {
  const std::string parameter = Spelling(type);
  if (type.is_pointer != 0 && !whole.front().reinterpret) {
    return ParameterMismatch(whole.front(), parameter, ", but is given a scalar");
  }
  if (!fields.empty()) {
    HONE_ASSIGN_OR_RETURN(const RecordType layout, LayoutOf(whole, type, fields));
    return PlaceScalars(whole, layout, type.alignment, parameter);
  }
  if (type.is_pointer == 0 && type.element_type()) {
    return PlaceScalars(whole, {{NumbersOf(type, type.size)}, type.size}, /*alignment=*/0,
                        parameter);
  }
  // With no layout to go by, the numbers must fill it exactly.
  std::vector<uint32_t> offsets;
  uint32_t end = 0;
  for (const DeclaredArgument& scalar : whole) {
    offsets.push_back(std::exchange(end, end + SizeOf(scalar.type)));
  }
  if (end == type.size) return offsets;
  return ParameterMismatch(
      whole.front(), parameter,
      absl::StrCat(", but is given ", end, " bytes; correct its type, or list its ",
                   "fields as in type = { count = \"int32\", step = \"float32\" }"));
}

class Builder {
 public:
  Builder(Signature& signature, bool types_are_known)
      : signature_(signature), types_are_known_(types_are_known) {}

  // Returns its offset in the block.
  absl::StatusOr<uint32_t> AddParameter(const ProbedType& type) {
    const uint32_t alignment = type.size == kTensorMapBytes ? kTensorMapAlignment : kAddressBytes;
    const uint64_t offset = (end_ + alignment - 1) / alignment * alignment;
    end_ = offset + type.size;
    if (end_ > kMostParameterBytes || signature_.parameter_offsets.size() == kMostParameters) {
      return absl::InvalidArgumentError(absl::StrCat("the kernel's parameters exceed the limit of ",
                                                     kMostParameterBytes, " bytes"));
    }
    return signature_.parameter_offsets.emplace_back(offset);
  }

  absl::Status AddUndeclared(const ProbedType& type) {
    HONE_ASSIGN_OR_RETURN(const uint32_t offset, AddParameter(type));
    const bool may_point = !types_are_known_ && type.size == kAddressBytes;
    const Use use = type.is_pointer != 0 ? Use::kAddress
                    : may_point          ? Use::kAddressOrScalar
                                         : Use::kScalar;
    signature_.slots.push_back({use, offset, type.size});
    return absl::OkStatus();
  }

  absl::Status Add(WholeArgument whole, const ProbedType& type,
                   std::span<const ProbedType> fields) {
    HONE_ASSIGN_OR_RETURN(const uint32_t offset, AddParameter(type));
    const DeclaredArgument& first = whole.front();
    if (first.kind == Kind::kScalar) {
      HONE_ASSIGN_OR_RETURN(const std::vector<uint32_t> offsets, PlaceValue(whole, type, fields));
      for (size_t index = 0; index < whole.size(); ++index) {
        signature_.slots.push_back({Use::kScalar, offset + offsets[index],
                                    static_cast<uint32_t>(SizeOf(whole[index].type))});
      }
      return absl::OkStatus();
    }
    const Use use = first.kind == Kind::kImage ? Use::kImage
                    : first.tensor_map         ? Use::kTensorMap
                                               : Use::kAddress;
    signature_.slots.push_back({use, offset});
    const bool points_rightly =
        !types_are_known_ || (type.is_pointer != 0) == (use == Use::kAddress);
    if (type.size == (use == Use::kTensorMap ? kTensorMapBytes : kAddressBytes) && points_rightly) {
      return use == Use::kAddress ? MatchElements(whole, type, fields) : absl::OkStatus();
    }
    return ParameterMismatch(
        first, Spelling(type),
        use == Use::kTensorMap
            ? ", but is given a tensor map; declare it as const __grid_constant__ CUtensorMap"
        : type.size == kTensorMapBytes
            ? ", but is given a buffer; if that is a CUtensorMap, describe it in tensor_maps"
            : absl::StrCat(", but is given ", Describe(first.kind)));
  }

 private:
  Signature& signature_;
  const bool types_are_known_;
  uint64_t end_ = 0;
};

}  // namespace

absl::StatusOr<Signature> Signature::Create(std::span<const DeclaredArgument> declared,
                                            const ProbedTypes& types, bool types_are_known) {
  Signature signature;
  Builder builder(signature, types_are_known);
  if (declared.empty()) {
    for (const ProbedType& type : types.parameters)
      HONE_RETURN_IF_ERROR(builder.AddUndeclared(type));
    return signature;
  }
  const std::vector<WholeArgument> wholes = Passable(declared);
  const size_t others = std::ranges::count_if(
      wholes, [](WholeArgument whole) { return !whole.front().binding.is_symbol; });
  signature.symbols_are_parameters = types.parameters.size() == wholes.size();
  if (!signature.symbols_are_parameters && types.parameters.size() != others) {
    return WrongArgumentCount(types.parameters.size(), others);
  }
  std::span<const ProbedType> parts = types.parts;
  const auto take_parts = [&](size_t count) {
    const std::span<const ProbedType> taken = parts.first(std::min(count, parts.size()));
    parts = parts.subspan(taken.size());
    return taken;
  };
  for (const WholeArgument whole : wholes) {
    const bool is_symbol = whole.front().binding.is_symbol;
    const std::span<const ProbedType> variable = take_parts(is_symbol ? 1 : 0);
    const std::span<const ProbedType> fields = take_parts(NamedFields(whole).size());
    if (!variable.empty()) HONE_RETURN_IF_ERROR(MatchVariable(whole, variable.front(), fields));
    if (is_symbol && !signature.symbols_are_parameters) {
      signature.slots.push_back({.use = Use::kSymbolOnly});
    } else {
      HONE_RETURN_IF_ERROR(
          builder.Add(whole, types.parameters[signature.parameter_offsets.size()], fields));
    }
  }
  return signature;
}

}  // namespace hone::cuda
