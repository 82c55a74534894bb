#include "hone/problem/npy.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/problem/arguments.h"
#include "hone/problem/npy_header.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

using Column = NpyArray::Column;

// The numbers of one column, side by side and little-endian.
std::string Gather(std::string_view items, uint64_t item_bytes, const Column& column) {
  const size_t size = SizeOf(column.field.type);
  std::string numbers = GatherField(items, item_bytes, column.field);
  for (size_t at = 0; column.big_endian && at < numbers.size(); at += size) {
    std::reverse(&numbers[at], &numbers[at + size]);
  }
  return numbers;
}

// With a `scale`, numbers are multiplied by it and rounded.
absl::StatusOr<std::string> Convert(std::string numbers, ElementType from, ElementType to,
                                    double scale = 0) {
  if (from == to || from == ElementType::kBytes || to == ElementType::kBytes) return numbers;
  const size_t count = numbers.size() / SizeOf(from);
  std::string converted(count * SizeOf(to), '\0');
  for (size_t index = 0; index < count; ++index) {
    Value value = LoadElement(from, &numbers[index * SizeOf(from)]);
    if (scale != 0) value = std::rint(value.AsNumber().value_or(0) * scale);
    const absl::Status status = StoreElement(to, value, &converted[index * SizeOf(to)]);
    if (!status.ok()) return At(absl::StrCat("element ", index), status);
  }
  return converted;
}

absl::StatusOr<std::string> PlainElements(std::string_view file, ElementType type, double scale) {
  HONE_ASSIGN_OR_RETURN(const NpyArray array, NpyArray::Parse(file));
  if (array.is_structured()) {
    if (type == ElementType::kBytes) return std::string(array.items);
    return absl::InvalidArgumentError(
        "the array is structured, so the argument's type must be a table of its fields, or bytes");
  }
  const Column& column = array.columns.front();
  const ElementType own = column.field.type;
  if (own == ElementType::kBytes && type != own && array.item_bytes != SizeOf(type)) {
    return absl::InvalidArgumentError(
        absl::StrCat("its items of ", array.item_bytes, " raw bytes are not of ", TypeName(type)));
  }
  return Convert(Gather(array.items, array.item_bytes, column), own, type,
                 IsFloat(own) ? scale : 0);
}

absl::StatusOr<Column> NamedColumn(const NpyArray& array, const Field& field) {
  std::vector<std::string> names;
  for (const Column& column : array.columns) {
    names.push_back(column.field.name);
    if (column.field.name != field.name) continue;
    const bool is_raw =
        column.field.type == ElementType::kBytes || field.type == ElementType::kBytes;
    if (is_raw ? column.field.end() - column.field.offset == field.end() - field.offset
               : column.field.count == field.count) {
      return column;
    }
    return absl::InvalidArgumentError(absl::StrCat(
        "its field ", field.name, " is ", TypeText(column.field), ", and not ", TypeText(field)));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("it has no field ", field.name, Suggestion(field.name, names)));
}

// Makes a plain array into one of records, and gives the field's place in them.
Column Regroup(NpyArray& array, const RecordType& record, const Field& field) {
  Column column = array.columns.front();
  if (column.field.type == ElementType::kUint8 || column.field.type == ElementType::kBytes) {
    array.item_bytes = record.size;
    return {field};
  }
  array.item_bytes = 0;
  column.field.count = field.count;
  for (const Field& each : record.fields) {
    if (each == field) column.field.offset = array.item_bytes;
    array.item_bytes += each.count * SizeOf(column.field.type);
  }
  return column;
}

}  // namespace

absl::StatusOr<std::string> ParseNpy(std::string_view file, ElementType type) {
  return PlainElements(file, type, /*scale=*/0);
}

absl::StatusOr<std::string> ParseNpy(std::string_view file, const ImageFormat& format) {
  return PlainElements(file, format.stored_type(), format.is_normalized() ? format.one() : 0);
}

absl::StatusOr<std::string> ParseNpy(std::string_view file, const RecordType& record,
                                     const Field& field) {
  HONE_ASSIGN_OR_RETURN(NpyArray array, NpyArray::Parse(file));
  HONE_ASSIGN_OR_RETURN(const Column column, array.is_structured() ? NamedColumn(array, field)
                                                                   : Regroup(array, record, field));
  if (array.item_bytes == 0 || array.items.size() % array.item_bytes != 0) {
    return absl::InvalidArgumentError("it does not hold a whole number of records");
  }
  absl::StatusOr<std::string> numbers =
      Convert(Gather(array.items, array.item_bytes, column), column.field.type, field.type);
  if (!numbers.ok()) return At(field.name, numbers.status());
  return numbers;
}

}  // namespace hone
