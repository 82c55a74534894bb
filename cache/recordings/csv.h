#ifndef HONE_CACHE_RECORDINGS_CSV_H_
#define HONE_CACHE_RECORDINGS_CSV_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace hone {

// Splits text into records of fields, with the quoting of RFC 4180. Lines end in "\n".
class CsvReader {
 public:
  // `text` must outlive the reader.
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  // Reads the next record that is not blank, without the spaces around its fields. Leaves `fields`
  // empty at the end.
  absl::Status Next(std::vector<std::string>& fields);
  // About how many records are left, counting no further than `most`. Far quicker than reading
  // them.
  size_t CountRecords(size_t most) const;
  // Where the last record began, counting from 1.
  size_t line() const { return line_; }

 private:
  absl::Status ReadField(std::string& field);

  std::string_view rest_;
  char separator_;
  size_t line_ = 0;
  size_t lines_passed_ = 0;
};

// As trials, rows take 50 times their text, so a table with this many parameters and measurements
// may have only so many.
size_t MostRows(size_t named_columns);
absl::Status TooManyRows(size_t named_columns);

}  // namespace hone

#endif  // HONE_CACHE_RECORDINGS_CSV_H_
