#ifndef HONE_CACHE_CSV_H_
#define HONE_CACHE_CSV_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace hone {

// Splits text into records of fields, with the quoting of RFC 4180. Lines end in "\n".
class CsvReader {
 public:
  // `text` must outlive the reader.
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  // The next record that is not blank, without the spaces around its fields. Empty at the end.
  absl::StatusOr<std::vector<std::string>> Next();
  // Where that record began, counting from 1.
  size_t line() const { return line_; }

 private:
  absl::StatusOr<std::string> ReadField();

  std::string_view rest_;
  char separator_;
  size_t line_ = 0;
  size_t lines_passed_ = 0;
};

}  // namespace hone

#endif  // HONE_CACHE_CSV_H_
