#include "hone/backends/opencl/parameter_types.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/backends/type_checks.h"
#include "hone/backends/value_arguments.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone::opencl {
namespace {

using Kind = DeclaredArgument::Kind;
using Parameter = Signature::Parameter;

// Drivers also report types that code cannot spell, such as an unnamed struct.
bool CanBeAskedAbout(std::string_view type) {
  static constexpr LazyRE2 kName = {R"((struct |union |enum )?\w+)"};
  return type != "void" && RE2::FullMatch(type, *kName);
}

std::string Spelling(const Parameter& parameter) {
  return absl::StrCat(parameter.type, " ", parameter.name);
}

absl::Status Mismatch(const DeclaredArgument& given, const Parameter& parameter,
                      std::string_view cause) {
  return ParameterMismatch(given, Spelling(parameter), cause);
}

// The compiler's layout of the fields that `given` names. It has none if an answer is missing.
RecordType LayoutOf(std::string_view type, const RecordType& given, TypeProbe& probe) {
  RecordType layout = {.size = probe.SizeOf(type).value_or(0)};
  for (const Field& field : given.fields) {
    const std::optional<uint32_t> offset = probe.OffsetOf(type, field.name);
    const std::optional<Numbers> numbers = probe.NumbersOf(type, field.name);
    const std::optional<uint32_t> size = probe.SizeOf(type, field.name);
    if (!offset || !size) continue;
    // For what is no number, such as an array of arrays, the given type has to be trusted.
    const auto count = static_cast<uint32_t>(*size / SizeOf(field.type));
    const auto [element, length] = numbers.value_or(Numbers{field.type, count});
    layout.fields.push_back({field.name, element, length, *offset});
  }
  if (layout.fields.size() != given.fields.size()) layout.fields.clear();
  return layout;
}

absl::Status MatchPointer(const DeclaredArgument& given, const Parameter& parameter,
                          TypeProbe& probe) {
  const std::string_view type = absl::StripSuffix(parameter.type, "*");
  const bool is_raw = given.record.fields.empty() && given.type == ElementType::kBytes;
  if (given.reinterpret || is_raw || !CanBeAskedAbout(type)) return absl::OkStatus();
  BufferType taken;
  if (!given.record.fields.empty() && !BuiltInNumbers(type)) {
    taken.record = LayoutOf(type, given.record, probe);
  } else if (const std::optional<Numbers> numbers = probe.NumbersOf(type)) {
    taken.record = {{{"", numbers->type, numbers->count}}, numbers->size()};
  }
  return CheckBufferType(given, {&taken, 1});
}

absl::Status MatchFields(std::span<const DeclaredArgument> given, TypeProbe& probe,
                         Parameter& parameter) {
  const RecordType fields = FieldsOf(given);
  const RecordType layout = LayoutOf(parameter.type, fields, probe);
  const bool is_struct = !fields.fields.front().name.empty();
  const uint32_t alignment = is_struct ? probe.AlignmentOf(parameter.type).value_or(0) : 0;
  if (layout.fields.empty()) {
    return Mismatch(given.front(), parameter, ", whose layout the driver does not tell");
  }
  parameter.size = layout.size;
  HONE_ASSIGN_OR_RETURN(parameter.offsets,
                        PlaceScalars(given, layout, alignment, Spelling(parameter)));
  return absl::OkStatus();
}

absl::Status MatchNumber(const DeclaredArgument& given, TypeProbe& probe, Parameter& parameter) {
  const std::optional<Numbers> numbers = probe.NumbersOf(parameter.type);
  parameter.size = probe.SizeOf(parameter.type).value_or(0);
  if (numbers && numbers->count == 1) return CheckScalarType(given, numbers->type);
  if (parameter.size == 0 || (parameter.size == SizeOf(given.type) && given.reinterpret)) {
    return absl::OkStatus();
  }
  const std::string cure =
      numbers ? absl::StrCat("write type = \"", TypeName(numbers->type), "x", numbers->count,
                             "\" and a list of values")
              : "write its fields, as in type = { count = \"int32\", step = \"float32\" }";
  return Mismatch(given, parameter,
                  absl::StrCat(" of ", parameter.size, " bytes, but is given one ",
                               TypeName(given.type), "; ", cure));
}

}  // namespace

std::optional<ImageShape> ImageShapeOf(std::string_view type) {
  static constexpr LazyRE2 kImage = {R"(image([123])d(_array|_buffer)?_t)"};
  int dimensions = 0;
  std::string_view variety;
  if (!RE2::FullMatch(type, *kImage, &dimensions, &variety)) return std::nullopt;
  return ImageShape{static_cast<uint8_t>(dimensions), variety == "_array"};
}

absl::Status MatchParameter(std::span<const DeclaredArgument> given, TypeProbe& probe,
                            Parameter& parameter) {
  const DeclaredArgument& first = given.front();
  // A driver may tell nothing about a program that it loaded from a binary.
  if (!parameter.kind) {
    if (WholeName(first.name) == first.name) return absl::OkStatus();
    return Mismatch(first, parameter, "a value whose layout the driver does not tell");
  }
  // Behind a typedef, a sampler looks like any other value.
  if (first.kind == Kind::kSampler && parameter.kind == Kind::kScalar && parameter.size == 0) {
    parameter.kind = Kind::kSampler;
  }
  if (first.kind != parameter.kind) {
    return Mismatch(
        first, parameter,
        absl::StrCat(", ", Describe(*parameter.kind), ", but is given ", Describe(first.kind)));
  }
  if (first.kind == Kind::kBuffer || first.kind == Kind::kLocalMemory) {
    return MatchPointer(first, parameter, probe);
  }
  if (parameter.type == "image1d_buffer_t") {
    return Mismatch(first, parameter, ", but images that view a buffer are not supported");
  }
  if (const std::optional<ImageShape> shape = ImageShapeOf(parameter.type)) {
    return CheckImageShape(first, *shape);
  }
  if (first.kind != Kind::kScalar) return absl::OkStatus();
  const std::optional<Numbers> built_in = BuiltInNumbers(parameter.type);
  if (given.size() == 1 && (WholeName(first.name) == first.name || built_in)) {
    return CanBeAskedAbout(parameter.type) ? MatchNumber(first, probe, parameter)
                                           : absl::OkStatus();
  }
  return MatchFields(given, probe, parameter);
}

}  // namespace hone::opencl
