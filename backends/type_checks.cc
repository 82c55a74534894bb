#include "hone/backends/type_checks.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"

namespace hone {
namespace {

bool IsPlain(const RecordType& record) {
  return record.fields.size() == 1 && record.fields[0].name.empty();
}

// Whether the given fields hold, at the place of each number of `taken`, one of its type.
bool Covers(const RecordType& given, const Field& taken) {
  for (uint64_t at = taken.offset; at < taken.end();) {
    const auto field = std::ranges::find_if(
        given.fields, [at](const Field& each) { return each.offset <= at && at < each.end(); });
    if (field == given.fields.end() || !CanPass(field->type, taken.type) ||
        (at - field->offset) % SizeOf(field->type) != 0) {
      return false;
    }
    at = field->end();
  }
  return true;
}

bool Matches(const DeclaredArgument& buffer, const BufferType& taken) {
  const RecordType& given = buffer.record;
  const std::vector<Field>& fields = taken.record.fields;
  if (fields.empty()) return true;
  if (given.fields.empty()) {
    return std::ranges::all_of(fields, [&](auto& each) { return CanPass(buffer.type, each.type); });
  }
  if (IsPlain(taken.record) && std::ranges::all_of(given.fields, [&](const Field& each) {
        return CanPass(each.type, fields[0].type);
      })) {
    return true;
  }
  return std::ranges::all_of(fields, [&](const Field& each) { return Covers(given, each); }) &&
         (taken.form != BufferType::Form::kArray || given.size == taken.record.size);
}

// The keys of a problem file that match.
std::string KeysFor(const BufferType& taken) {
  const RecordType& record = taken.record;
  if (IsPlain(record)) return absl::StrCat("type = \"", TypeName(record.fields[0].type), "\"");
  const std::string type = absl::StrCat("type = ", TypeText(record));
  if (taken.form != BufferType::Form::kArray) return type;
  return absl::StrCat(type, " and stride = ", record.size);
}

}  // namespace

bool CanPass(ElementType given, ElementType taken) {
  using enum ElementType;
  if (given == taken || given == kBytes) return true;
  return SizeOf(given) == SizeOf(taken) && !IsFloat(taken) && given != kFloat32 &&
         given != kFloat64;
}

absl::Status ArgumentError(const DeclaredArgument& argument, std::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("argument ", argument.name, ": ", cause));
}

absl::Status CheckScalarType(const DeclaredArgument& scalar, ElementType taken) {
  const bool same_size = SizeOf(scalar.type) == SizeOf(taken);
  if (same_size && (scalar.reinterpret || CanPass(scalar.type, taken))) return absl::OkStatus();
  return ArgumentError(
      scalar, absl::StrCat("the kernel takes ", TypeName(taken), ", but is given ",
                           TypeName(scalar.type), "; write type = \"", TypeName(taken), "\"",
                           same_size ? absl::StrCat(", or ", kReinterpretCure,
                                                    " to pass the bits as they are")
                                     : ""));
}

absl::Status CheckBufferType(const DeclaredArgument& buffer, std::span<const BufferType> taken) {
  if (buffer.reinterpret || taken.empty() ||
      std::ranges::any_of(taken, [&](const BufferType& each) { return Matches(buffer, each); })) {
    return absl::OkStatus();
  }
  const RecordType& record = taken.front().record;
  const std::string given =
      buffer.record.fields.empty()
          ? std::string(TypeName(buffer.type))
          : absl::StrCat("records of ", buffer.record.size, " bytes, ", TypeText(buffer.record));
  return ArgumentError(
      buffer, absl::StrCat("the kernel takes a buffer of ",
                           IsPlain(record) ? TypeName(record.fields[0].type) : "records",
                           ", but is given one of ", given, "; write ", KeysFor(taken.front()),
                           ", or type = \"bytes\" for raw bytes, or add ", kReinterpretCure,
                           " to have it ", "filled and compared as it is now"));
}

absl::Status CheckImageShape(const DeclaredArgument& image, const ImageShape& taken) {
  if (image.image.shape == taken) return absl::OkStatus();
  return ArgumentError(image,
                       absl::StrCat("the kernel takes ", Describe(taken), ", but is given ",
                                    Describe(image.image.shape), "; correct its size and layers"));
}

}  // namespace hone
