#include "hone/cache/recordings/csv.h"

#include <algorithm>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMaxFields = 1024;

}  // namespace

absl::Status CsvReader::ReadField(std::string& field) {
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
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
  // What follows an apostrophe in quotes is meant as it stands.
  if (length > 0 || !field.starts_with('\'')) absl::StripAsciiWhitespace(&field);
  return absl::OkStatus();
}

size_t CsvReader::CountRecords(size_t most) const {
  size_t count = 0;
  bool quoted = false;
  bool blank = true;
  for (size_t at = 0; at < rest_.size() && count < most; ++at) {
    const char c = rest_[at];
    if (c == '"') quoted = !quoted;
    if (c == '\n' && !quoted) {
      blank = true;
    } else if (blank && c != separator_ && c != ' ') {
      blank = false;
      ++count;
    }
  }
  return count;
}

absl::Status CsvReader::Next(std::vector<std::string>& fields) {
  fields.clear();
  while (!rest_.empty()) {
    line_ = ++lines_passed_;
    do {
      if (fields.size() == kMaxFields) {
        return absl::InvalidArgumentError(
            absl::StrCat("more columns than the limit of ", kMaxFields));
      }
      HONE_RETURN_IF_ERROR(ReadField(fields.emplace_back()));
    } while (absl::ConsumePrefix(&rest_, {&separator_, 1}));
    absl::ConsumePrefix(&rest_, "\n");
    if (!std::ranges::all_of(fields, &std::string::empty)) break;
    fields.clear();
  }
  return absl::OkStatus();
}

size_t MostRows(size_t named_columns) {
  constexpr size_t kMaxRows = 5'000'000;
  constexpr size_t kMaxParameterCells = 50'000'000;
  return std::min(kMaxRows, kMaxParameterCells / std::max<size_t>(named_columns, 1));
}

absl::Status TooManyRows(size_t named_columns) {
  return absl::InvalidArgumentError(absl::StrCat("more rows than the limit of ",
                                                 MostRows(named_columns), " for ", named_columns,
                                                 " parameters"));
}

}  // namespace hone
