#include "hone/problem/arguments.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/util/status_macros.h"

namespace hone {

Argument ImageArgument(std::string name, Access access, ImageSpec image) {
  const ImageFormat format = image.type.format;
  std::string length = absl::StrCat(int{format.channels});
  for (const Expression& size : image.extent) absl::StrAppend(&length, " * (", size.text(), ")");
  return {.name = std::move(name),
          .type = format.stored_type(),
          .access = access,
          .length = Expression(length, image.extent.empty() ? "size" : image.extent[0].origin()),
          .lanes = format.channels,
          .image = std::move(image)};
}

std::vector<Argument> RecordArguments(const std::string& name, Access access,
                                      const RecordType& record, const Expression& length) {
  std::vector<Argument> arguments = {{.name = name,
                                      .type = ElementType::kBytes,
                                      .access = access,
                                      .length = length,
                                      .record = record}};
  if (access == Access::kScratch || access == Access::kLocal) return arguments;
  arguments.front().access = Access::kRecords;
  for (const Field& field : record.fields) {
    arguments.push_back({.name = FieldArgumentName(name, field),
                         .type = field.type,
                         .access = access,
                         .length = Times(length, field.count),
                         .lanes = field.count});
  }
  return arguments;
}

std::string GatherField(std::string_view records, size_t stride, const Field& field) {
  const size_t width = field.end() - field.offset;
  if (width == stride) return std::string(records);
  std::string numbers;
  for (size_t at = field.offset; at < records.size(); at += stride)
    numbers += records.substr(at, width);
  return numbers;
}

bool ReadsParameters(const Expression& expression, const Problem& problem) {
  return std::ranges::any_of(problem.space.parameters, [&](const Parameter& parameter) {
    return std::ranges::binary_search(expression.names(), parameter.name);
  });
}

Expression Times(const Expression& length, uint64_t factor) {
  if (factor == 1) return length;
  return {absl::StrCat("(", length.text(), ") * ", factor), length.origin()};
}

absl::StatusOr<Dimensions> ExtentOf(const ImageSpec& image, const Bindings& variables,
                                    StepCount* count) {
  Dimensions extent = {1, 1, 1};
  for (size_t axis = 0; axis < image.extent.size(); ++axis) {
    HONE_ASSIGN_OR_RETURN(extent[axis], image.extent[axis].EvaluateInteger(
                                            variables, 1, (1 << kExtentBits) - 1, count));
  }
  return extent;
}

absl::StatusOr<ElementType> KernelTypeOf(const Argument& argument, const Bindings& variables,
                                         StepCount* count) {
  if (!argument.kernel_type) return argument.type;
  HONE_ASSIGN_OR_RETURN(const Value name, argument.kernel_type->Evaluate(variables, count));
  absl::StatusOr<ElementType> type = TypeNamed(name.ToString());
  if (!type.ok()) return argument.kernel_type->Error(type.status().message());
  return type;
}

DeclaredArgument Declare(const Argument& argument, ElementType type) {
  using Kind = DeclaredArgument::Kind;
  DeclaredArgument declared = {.name = argument.name,
                               .type = type,
                               .record = argument.record,
                               .reinterpret = argument.reinterpret,
                               .binding = argument.binding,
                               .sampler = argument.sampler};
  if (argument.access == Access::kScalar) declared.kind = Kind::kScalar;
  if (argument.access == Access::kLocal) declared.kind = Kind::kLocalMemory;
  if (argument.access == Access::kSampler) declared.kind = Kind::kSampler;
  if (argument.image) {
    declared.kind = Kind::kImage;
    declared.image = argument.image->type;
    declared.is_written = argument.is_output();
  }
  if (const auto& fields = argument.record.fields;
      fields.size() == 1 && fields[0].name == kVectorOfThree) {
    declared.type = fields[0].type;
    declared.record = {};
  }
  return declared;
}

}  // namespace hone
