#ifndef HONE_PROBLEM_NPY_H_
#define HONE_PROBLEM_NPY_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "hone/backends/image_type.h"
#include "hone/problem/element_type.h"

namespace hone {

// The elements of a NumPy .npy file in C order, converted to `type`. A complex number is two.
absl::StatusOr<std::string> ParseNpy(std::string_view file, ElementType type);

// The same as an image's channels. Floats are scaled for a normalized format.
absl::StatusOr<std::string> ParseNpy(std::string_view file, const ImageFormat& format);

// One field of all the records in a file. That is a structured array with a field of this name, a
// plain array with each record's numbers in order, or one of uint8 with the records' bytes.
absl::StatusOr<std::string> ParseNpy(std::string_view file, const RecordType& record,
                                     const Field& field);

}  // namespace hone

#endif  // HONE_PROBLEM_NPY_H_
