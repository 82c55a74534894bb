#ifndef HONE_PROBLEM_PNG_FILE_H_
#define HONE_PROBLEM_PNG_FILE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "hone/backends/image_type.h"

namespace hone {

bool IsPng(std::string_view file);

struct Picture {
  uint32_t width = 0;
  uint32_t height = 0;
  std::string channels;  // Row by row from the top, as the format stores them.
};

// White is 1 in a normalized or float format, and the file's own number in one of integers. A
// format with one channel takes only grey. Gamma and colour profiles are ignored.
absl::StatusOr<Picture> ParsePng(std::string_view file, const ImageFormat& format);

}  // namespace hone

#endif  // HONE_PROBLEM_PNG_FILE_H_
