#ifndef HONE_PROBLEM_NPY_H_
#define HONE_PROBLEM_NPY_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "hone/problem/element_type.h"

namespace hone {

// The elements of a NumPy .npy file in C order, converted to `type`.
absl::StatusOr<std::string> ParseNpy(std::string_view file, ElementType type);

}  // namespace hone

#endif  // HONE_PROBLEM_NPY_H_
