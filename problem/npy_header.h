#ifndef HONE_PROBLEM_NPY_HEADER_H_
#define HONE_PROBLEM_NPY_HEADER_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/data_type.h"

namespace hone {

// A NumPy .npy file, taken apart. It points into the file's bytes.
struct NpyArray {
  struct Column {
    Field field;  // A complex number is two floats, and a type that NumPy lacks is bytes.
    bool big_endian = false;
  };

  static absl::StatusOr<NpyArray> Parse(std::string_view file);

  bool is_structured() const { return !columns.front().field.name.empty(); }

  std::vector<Column> columns;  // Of one item. An array that is not structured has one, unnamed.
  uint64_t item_bytes = 0;
  std::string_view items;
};

}  // namespace hone

#endif  // HONE_PROBLEM_NPY_HEADER_H_
