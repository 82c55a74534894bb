#include "cache/csv.h"

#include <algorithm>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMaxFields = 1024;

}  // namespace

absl::StatusOr<std::string> CsvReader::ReadField() {
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  std::string field;
  // A quote that is doubled stands for one.
  for (bool first = true; absl::ConsumePrefix(&rest_, "\""); first = false) {
    const size_t close = rest_.find('"');
    if (close == std::string_view::npos)
      return absl::InvalidArgumentError("a quote is never closed");
    absl::StrAppend(&field, first ? "" : "\"", rest_.substr(0, close));
    rest_.remove_prefix(close + 1);
  }
  lines_passed_ += std::ranges::count(field, '\n');
  const size_t length =
      std::ranges::find_if(rest_, [&](char c) { return c == separator_ || c == '\n'; }) -
      rest_.begin();
  field += rest_.substr(0, length);
  rest_.remove_prefix(length);
  absl::StripAsciiWhitespace(&field);
  return field;
}

absl::StatusOr<std::vector<std::string>> CsvReader::Next() {
  std::vector<std::string> fields;
  while (!rest_.empty()) {
    line_ = ++lines_passed_;
    do {
      if (fields.size() == kMaxFields) {
        return absl::InvalidArgumentError(
            absl::StrCat("more columns than the limit of ", kMaxFields));
      }
      HONE_ASSIGN_OR_RETURN(fields.emplace_back(), ReadField());
    } while (absl::ConsumePrefix(&rest_, {&separator_, 1}));
    absl::ConsumePrefix(&rest_, "\n");
    if (!std::ranges::all_of(fields, &std::string::empty)) break;
    fields.clear();
  }
  return fields;
}

}  // namespace hone
