#include "hone/problem/npy_header.h"

#include <cstring>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/space/expression.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uint64_t kMaxItemBytes = 1 << 20;
constexpr size_t kMaxColumns = 1024;

absl::Status Unreadable() {
  return absl::InvalidArgumentError("not an array of numbers, or of records of numbers");
}

// `type` is such as "<f4". A column of bytes with no name is padding.
absl::Status AddColumn(const std::string& name, std::string_view type, uint64_t count,
                       NpyArray& array) {
  static constexpr LazyRE2 kType = {R"(([<>|=])([biufcV])([1-9]\d{0,5}))"};
  char order = 0;
  char kind = 0;
  uint64_t size = 0;
  if (!RE2::FullMatch(type, *kType, &order, &kind, &size)) return Unreadable();
  const uint64_t bytes = size * count;
  if (array.item_bytes + bytes > kMaxItemBytes || array.columns.size() == kMaxColumns) {
    return absl::InvalidArgumentError(absl::StrCat("a record is past the limit of ", kMaxColumns,
                                                   " fields or ", kMaxItemBytes, " bytes"));
  }
  absl::StatusOr<ElementType> element = ElementType::kBytes;
  if (kind == 'f' && size == 1) {
    element = ElementType::kFloat8E5M2;  // As the package ml_dtypes saves it.
  } else if (kind == 'f' || kind == 'c') {
    element = TypeNamed(absl::StrCat("float", size * (kind == 'c' ? 4 : 8)));
  } else if (kind != 'V') {
    element = TypeNamed(absl::StrCat(kind == 'i' ? "int" : "uint", size * 8));
  }
  if (!element.ok()) return Unreadable();
  array.columns.push_back({{name, *element, static_cast<uint32_t>(bytes / SizeOf(*element)),
                            static_cast<uint32_t>(array.item_bytes)},
                           order == '>'});
  array.item_bytes += bytes;
  return absl::OkStatus();
}

// The number of elements in a field of this shape.
absl::StatusOr<uint64_t> CountOf(const Value& shape) {
  const auto* lengths = shape.get_if<Value::List>();
  if (lengths == nullptr) return Unreadable();
  uint64_t count = 1;
  for (const Value& each : *lengths) {
    const auto length = static_cast<uint64_t>(each.AsInteger().value_or(0));
    if (length == 0 || length > kMaxItemBytes / count) return Unreadable();
    count *= length;
  }
  return count;
}

// `type` is a string, or a list of (name, type) or (name, type, shape).
absl::Status AddColumns(const std::string& name, const Value& type, uint64_t count,
                        NpyArray& array) {
  if (const auto* text = type.get_if<std::string>()) return AddColumn(name, *text, count, array);
  const auto* members = type.get_if<Value::List>();
  if (members == nullptr || members->empty()) return Unreadable();
  for (uint64_t index = 0; index < count; ++index) {
    const std::string prefix = absl::StrCat(name, count == 1 ? "" : absl::StrCat("[", index, "]"),
                                            name.empty() ? "" : ".");
    for (const Value& member : *members) {
      const auto* parts = member.get_if<Value::List>();
      if (parts == nullptr || parts->size() < 2) return Unreadable();
      HONE_ASSIGN_OR_RETURN(const uint64_t repeats, parts->size() > 2 ? CountOf((*parts)[2]) : 1);
      const std::string own = parts->front().ToString();
      HONE_RETURN_IF_ERROR(
          AddColumns(prefix + (own.empty() ? "(padding)" : own), (*parts)[1], repeats, array));
    }
  }
  return absl::OkStatus();
}

// Reads the columns, and returns the number of items.
absl::StatusOr<uint64_t> ParseHeader(std::string_view header, NpyArray& array) {
  static constexpr LazyRE2 kDescr = {R"('descr':\s*('[^']*'|\[.*\]))"};
  static constexpr LazyRE2 kShape = {R"('shape':\s*\(([\d,\s]*)\))"};
  static constexpr LazyRE2 kFortranOrder = {R"('fortran_order':\s*True)"};
  static constexpr LazyRE2 kNumber = {R"((\d+))"};
  std::string descr;
  std::string_view shape;
  if (!RE2::PartialMatch(header, *kDescr, &descr) || !RE2::PartialMatch(header, *kShape, &shape)) {
    return Unreadable();
  }
  // It is a Python literal.
  const absl::StatusOr<Value> type = Expression(descr).Evaluate({});
  if (!type.ok()) return Unreadable();
  HONE_RETURN_IF_ERROR(AddColumns("", *type, 1, array));
  uint64_t count = 1;
  int long_axes = 0;
  for (uint64_t length = 0; RE2::FindAndConsume(&shape, *kNumber, &length);) {
    if (__builtin_mul_overflow(count, length, &count)) {
      return absl::InvalidArgumentError("its shape is too large");
    }
    if (length > 1) ++long_axes;
  }
  if (long_axes > 1 && RE2::PartialMatch(header, *kFortranOrder)) {
    return absl::InvalidArgumentError(
        "the array is in Fortran order, so the order that the kernel wants is unclear; save "
        "array.ravel('C') or array.ravel('F')");
  }
  return count;
}

}  // namespace

absl::StatusOr<NpyArray> NpyArray::Parse(std::string_view file) {
  if (file.size() < 12 || !file.starts_with(kMagic) || file[6] < 1 || file[6] > 3) {
    return absl::InvalidArgumentError("not a .npy file; write it with numpy.save");
  }
  const size_t length_bytes = file[6] == 1 ? 2 : 4;
  uint32_t header_size = 0;
  std::memcpy(&header_size, &file[8], length_bytes);
  file.remove_prefix(8 + length_bytes);
  if (header_size > file.size()) return absl::InvalidArgumentError("its header is cut short");
  NpyArray array = {.items = file.substr(header_size)};
  HONE_ASSIGN_OR_RETURN(const uint64_t count, ParseHeader(file.substr(0, header_size), array));
  const uint64_t held = array.items.size() / array.item_bytes;
  if (array.items.size() % array.item_bytes != 0 || held != count) {
    return absl::InvalidArgumentError(
        absl::StrCat("its header promises ", count, " elements, but it holds ", held));
  }
  return array;
}

}  // namespace hone
