#include "hone/problem/npy.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

struct Layout {
  ElementType type = ElementType::kFloat32;
  bool big_endian = false;
  uint64_t count = 1;
};

absl::StatusOr<Layout> ParseHeader(std::string_view header) {
  static constexpr LazyRE2 kDescr = {R"('descr':\s*'([<>|=])([biuf])([1248])')"};
  static constexpr LazyRE2 kShape = {R"('shape':\s*\(([\d,\s]*)\))"};
  static constexpr LazyRE2 kFortranOrder = {R"('fortran_order':\s*True)"};
  static constexpr LazyRE2 kNumber = {R"((\d+))"};
  char order = 0;
  char kind = 0;
  int size = 0;
  std::string_view shape;
  if (!RE2::PartialMatch(header, *kDescr, &order, &kind, &size) ||
      !RE2::PartialMatch(header, *kShape, &shape)) {
    return absl::InvalidArgumentError("not an array of plain integers or floats");
  }
  Layout layout = {.big_endian = order == '>'};
  const std::string_view family = kind == 'f' ? "float" : kind == 'i' ? "int" : "uint";
  HONE_ASSIGN_OR_RETURN(layout.type, TypeNamed(absl::StrCat(family, size * 8)));
  int long_axes = 0;
  for (uint64_t length = 0; RE2::FindAndConsume(&shape, *kNumber, &length);) {
    if (__builtin_mul_overflow(layout.count, length, &layout.count)) {
      return absl::InvalidArgumentError("its shape is too large");
    }
    if (length > 1) ++long_axes;
  }
  if (long_axes > 1 && RE2::PartialMatch(header, *kFortranOrder)) {
    return absl::InvalidArgumentError(
        "the array is in Fortran order, so the order that the kernel wants is unclear; save "
        "array.ravel('C') or array.ravel('F')");
  }
  return layout;
}

}  // namespace

absl::StatusOr<std::string> ParseNpy(std::string_view file, ElementType type) {
  if (file.size() < 12 || !file.starts_with(kMagic) || file[6] < 1 || file[6] > 3) {
    return absl::InvalidArgumentError("not a .npy file; write it with numpy.save");
  }
  const size_t length_bytes = file[6] == 1 ? 2 : 4;
  uint32_t header_size = 0;
  std::memcpy(&header_size, &file[8], length_bytes);
  file.remove_prefix(8 + length_bytes);
  if (header_size > file.size()) return absl::InvalidArgumentError("its header is cut short");
  HONE_ASSIGN_OR_RETURN(const Layout layout, ParseHeader(file.substr(0, header_size)));
  file.remove_prefix(header_size);

  const size_t size = SizeOf(layout.type);
  if (file.size() % size != 0 || file.size() / size != layout.count) {
    return absl::InvalidArgumentError(absl::StrCat("its header promises ", layout.count,
                                                   " elements, but it holds ", file.size() / size));
  }
  std::string elements(file);
  for (size_t at = 0; layout.big_endian && at < elements.size(); at += size) {
    std::reverse(&elements[at], &elements[at + size]);
  }
  if (layout.type == type) return elements;
  std::string converted(layout.count * SizeOf(type), '\0');
  for (size_t index = 0; index < layout.count; ++index) {
    const absl::Status status = StoreElement(
        type, LoadElement(layout.type, &elements[index * size]), &converted[index * SizeOf(type)]);
    if (!status.ok()) return At(absl::StrCat("element ", index), status);
  }
  return converted;
}

}  // namespace hone
