#include "hone/backends/value_arguments.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/backends/type_checks.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// The arguments at the start of `rest` that are the numbers of one vector or struct, or else the
// first alone.
WholeArgument FirstWhole(std::span<const DeclaredArgument> rest) {
  const std::string_view whole = WholeName(rest.front().name);
  size_t count = 0;
  // A launch may take the same vector twice in a row.
  while (count < rest.size() && rest[count].kind == DeclaredArgument::Kind::kScalar &&
         WholeName(rest[count].name) == whole && rest[count].name != whole &&
         (count == 0 || rest[count].name != rest.front().name)) {
    ++count;
  }
  return rest.first(std::max<size_t>(count, 1));
}

// The compiler cannot list a struct's fields, but padding is always less than its alignment.
std::optional<uint64_t> FirstByteWithNoField(RecordType layout, uint32_t alignment) {
  std::ranges::sort(layout.fields, {}, &Field::offset);
  layout.fields.push_back({.count = 0, .offset = layout.size});
  uint64_t end = 0;
  for (const Field& field : layout.fields) {
    if (field.offset >= end + alignment) return end;
    end = std::max(end, field.end());
  }
  return std::nullopt;
}

}  // namespace

std::vector<WholeArgument> WholeArguments(std::span<const DeclaredArgument> declared) {
  std::vector<WholeArgument> wholes;
  for (auto rest = declared; !rest.empty(); rest = rest.subspan(wholes.back().size())) {
    wholes.push_back(FirstWhole(rest));
  }
  return wholes;
}

RecordType FieldsOf(WholeArgument scalars) {
  RecordType record;
  for (const DeclaredArgument& scalar : scalars) {
    std::string_view path = std::string_view(scalar.name).substr(WholeName(scalar.name).size());
    absl::ConsumePrefix(&path, ".");
    if (path.ends_with(']')) path = path.substr(0, path.rfind('['));
    if (!record.fields.empty() && record.fields.back().name == path) {
      ++record.fields.back().count;
    } else {
      record.fields.push_back({std::string(path), scalar.type});
    }
  }
  return record;
}

absl::StatusOr<std::vector<uint32_t>> PlaceScalars(WholeArgument scalars, const RecordType& layout,
                                                   uint32_t alignment, std::string_view parameter) {
  const RecordType given = FieldsOf(scalars);
  std::vector<uint32_t> offsets;
  for (size_t index = 0; index < layout.fields.size(); ++index) {
    const Field& taken = layout.fields[index];
    if (taken.count != given.fields[index].count) {
      return ParameterMismatch(
          scalars.front(), parameter,
          absl::StrCat(taken.name.empty() ? ", which" : ", where ", taken.name, " is ",
                       TypeText(taken), ", but is given ", TypeText(given.fields[index])));
    }
    for (uint32_t lane = 0; lane < taken.count; ++lane) {
      HONE_RETURN_IF_ERROR(CheckScalarType(scalars[offsets.size()], taken.type));
      offsets.push_back(taken.offset + (lane * SizeOf(taken.type)));
    }
  }
  if (const auto gap = alignment == 0 ? std::nullopt : FirstByteWithNoField(layout, alignment)) {
    return ParameterMismatch(
        scalars.front(), parameter,
        absl::StrCat(", but is given no field for its byte ", *gap, "; list them all"));
  }
  return offsets;
}

absl::Status ParameterMismatch(const DeclaredArgument& given, std::string_view parameter,
                               std::string_view cause) {
  // It names the whole argument, and not one of its numbers.
  return ArgumentError({.name = std::string(WholeName(given.name))},
                       absl::StrCat("the kernel takes ", parameter, cause));
}

absl::Status WrongArgumentCount(size_t taken, size_t given) {
  return absl::InvalidArgumentError(
      absl::StrCat("the kernel takes ", taken, " arguments but is given ", given));
}

}  // namespace hone
