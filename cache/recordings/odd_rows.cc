#include "hone/cache/recordings/odd_rows.h"

#include "absl/log/log.h"
#include "hone/util/errors.h"

namespace hone {

absl::Status OddRows::Report(size_t good_rows, std::string_view file_name) const {
  if (count_ == 0) return absl::OkStatus();
  absl::Status first = At(file_name, first_);
  if (count_ > good_rows) return first;
  LOG(WARNING) << first.message() << "; left out " << count_ << " row(s) that cannot be read";
  return absl::OkStatus();
}

}  // namespace hone
