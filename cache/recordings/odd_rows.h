#ifndef HONE_CACHE_RECORDINGS_ODD_ROWS_H_
#define HONE_CACHE_RECORDINGS_ODD_ROWS_H_

#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/status/status.h"

namespace hone {

// The rows of a recording that cannot be read, and are left out.
class OddRows {
 public:
  // `cause` names the row.
  void Add(absl::Status cause) {
    ++count_;
    first_.Update(std::move(cause));
  }

  // Warns of them. If they outnumber the others, the file as a whole has been misread, and the
  // first cause is the error.
  absl::Status Report(size_t good_rows, std::string_view file_name = "") const;

 private:
  size_t count_ = 0;
  absl::Status first_;
};

}  // namespace hone

#endif  // HONE_CACHE_RECORDINGS_ODD_ROWS_H_
