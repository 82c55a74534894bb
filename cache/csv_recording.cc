#include "cache/csv_recording.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cache/csv.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

using Record = std::vector<std::string>;

constexpr int kMaxTitleLines = 20;
constexpr size_t kMaxCells = 20'000'000;
// What tools write in place of a number that there is none of.
constexpr std::string_view kBlanks[] = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "inf"};

// "Time MS" and "time_ms" are one word.
std::string Normalised(std::string_view word) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(word), {{" ", "_"}, {"-", "_"}});
}

std::optional<size_t> ColumnNamed(const Record& header, std::string_view name) {
  const auto found = std::ranges::find(header, name, Normalised);
  if (found == header.end()) return {};
  return found - header.begin();
}

std::optional<TrialStatus> StatusOfWord(std::string_view word) {
  const std::string name = Normalised(word);
  if (name == "runtime_failed" || name == "invalid") return TrialStatus::kLaunchFailed;
  return StatusNamed(name);
}

class Table {
 public:
  Table(Record header, size_t time_column, char separator)
      : header_(std::move(header)),
        time_(time_column),
        status_(ColumnNamed(header_, "status")),
        compile_(ColumnNamed(header_, "compile_ms")),
        bench_(ColumnNamed(header_, "bench_ms")),
        decimal_commas_(separator != ',') {}

  absl::Status CheckHeader() const {
    std::set<std::string_view> names;
    bool has_parameter = false;
    for (size_t column = 0; column < header_.size(); ++column) {
      has_parameter |= IsParameter(column);
      if (!header_[column].empty() && !names.insert(header_[column]).second) {
        return absl::InvalidArgumentError(absl::StrCat("two columns are named ", header_[column]));
      }
    }
    if (has_parameter) return absl::OkStatus();
    return absl::InvalidArgumentError("the parameters' columns must come before time_ms");
  }

  // The first that is neither a parameter nor a known result, such as power_w.
  std::optional<std::string> IgnoredColumn() const {
    for (size_t column = time_ + 1; column < header_.size(); ++column) {
      if (IsUnknown(column)) return header_[column];
    }
    return {};
  }

  bool RepeatsHeader(const Record& record) const { return record == header_; }

  absl::StatusOr<Trial> Read(Record record) const {
    while (record.size() > header_.size() && record.back().empty()) record.pop_back();
    if (record.size() > header_.size() || record.size() <= time_) {
      return absl::InvalidArgumentError(
          absl::StrCat(record.size(), " fields, but the header has ", header_.size()));
    }
    record.resize(header_.size());
    Trial trial;
    for (size_t column = 0; column < time_; ++column) {
      if (!IsParameter(column)) continue;
      if (record[column].empty()) return Error(column, record, "a parameter needs a value");
      HONE_ASSIGN_OR_RETURN(trial.config[header_[column]], ValueAt(column, record));
    }
    HONE_ASSIGN_OR_RETURN(trial.compile_ms, Milliseconds(compile_, record));
    HONE_ASSIGN_OR_RETURN(trial.measure_ms, Milliseconds(bench_, record));
    HONE_RETURN_IF_ERROR(ReadOutcome(record, trial));
    return trial;
  }

 private:
  // A column without a name is a row number, as data frames write.
  bool IsUnknown(size_t column) const {
    return !header_[column].empty() && column != status_ && column != compile_ && column != bench_;
  }
  bool IsParameter(size_t column) const { return column < time_ && IsUnknown(column); }

  absl::Status Error(size_t column, const Record& record, std::string_view cause) const {
    return absl::InvalidArgumentError(
        absl::StrCat(header_[column], " is \"", record[column].substr(0, 80), "\": ", cause));
  }

  absl::StatusOr<Value> ValueAt(size_t column, const Record& record) const {
    const std::string& word = record[column];
    // `bench export` keeps such text from being a formula.
    if (word.starts_with('\'') && word.find_first_of("=+-@") == 1) return Value(word.substr(1));
    const size_t comma = word.find(',');
    if (comma == std::string::npos) return Value::FromWord(word);
    const Value number = Value::FromWord(absl::StrReplaceAll(word, {{",", "."}}));
    if (!number.AsNumber().has_value()) return Value(word);
    // Times have fractions, but a parameter such as 1,024 is more likely to have thousands.
    const bool thousands = word.size() - comma == 4 && !word.starts_with('0');
    if (thousands && (column < time_ || !decimal_commas_)) {
      return Error(column, record,
                   "write numbers without thousands separators, and with a decimal point");
    }
    return number;
  }

  // 0 where there is none.
  absl::StatusOr<double> Milliseconds(std::optional<size_t> column, const Record& record) const {
    if (!column || std::ranges::count(kBlanks, absl::AsciiStrToLower(record[*column])) > 0)
      return 0;
    HONE_ASSIGN_OR_RETURN(const Value value, ValueAt(*column, record));
    const double number = value.get_if<bool>() != nullptr ? -1 : value.AsNumber().value_or(-1);
    if (number >= 0) return number;
    return Error(*column, record, "expected a number of milliseconds, or nothing");
  }

  absl::Status ReadOutcome(const Record& record, Trial& trial) const {
    const bool stated = status_.has_value() && !record[*status_].empty();
    if (stated) {
      const std::optional<TrialStatus> status = StatusOfWord(record[*status_]);
      if (!status)
        return Error(*status_, record, "expected ok, or a failure such as compile_failed");
      trial.status = *status;
      if (!trial.ok()) return absl::OkStatus();
    }
    HONE_ASSIGN_OR_RETURN(trial.time_ms, Milliseconds(time_, record));
    if (trial.time_ms > 0) return absl::OkStatus();
    if (stated) return Error(time_, record, "a trial that is ok needs a time above 0");
    trial.status = TrialStatus::kLaunchFailed;
    return absl::OkStatus();
  }

  Record header_;
  size_t time_;
  std::optional<size_t> status_;
  std::optional<size_t> compile_;
  std::optional<size_t> bench_;
  bool decimal_commas_;
};

absl::StatusOr<std::vector<Trial>> ReadRows(const Table& table, CsvReader& reader) {
  HONE_RETURN_IF_ERROR(table.CheckHeader());
  const std::optional<std::string> ignored = table.IgnoredColumn();
  std::set<std::string> seen;
  std::vector<Trial> trials;
  for (size_t cells = 0; cells <= kMaxCells;) {
    HONE_ASSIGN_OR_RETURN(Record record, reader.Next());
    if (record.empty()) return trials;
    if (table.RepeatsHeader(record)) continue;
    cells += record.size();
    HONE_ASSIGN_OR_RETURN(trials.emplace_back(), table.Read(std::move(record)));
    // The column may be a parameter in the wrong place, and then rows would be lost.
    if (ignored.has_value() && !seen.insert(ToString(trials.back().config)).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("repeats a configuration. If ", *ignored,
                       " is a parameter, move it before time_ms; if not, remove it"));
    }
  }
  return absl::InvalidArgumentError(absl::StrCat("more cells than the limit of ", kMaxCells));
}

}  // namespace

absl::StatusOr<std::vector<Trial>> ParseCsvRecording(std::string_view text,
                                                     const std::string& file_name) {
  // The right separator is the one that sets time_ms apart.
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvReader reader(text, separator);
    for (int i = 0; i <= kMaxTitleLines; ++i) {
      const Record header = reader.Next().value_or(Record());
      const std::optional<size_t> time_column = ColumnNamed(header, "time_ms");
      if (!time_column.has_value()) continue;
      absl::StatusOr<std::vector<Trial>> trials =
          ReadRows(Table(header, *time_column, separator), reader);
      if (trials.ok()) return trials;
      return At(absl::StrCat(file_name, ":", reader.line()), trials.status());
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat(file_name, ": neither a journal, nor a table with a time_ms column, nor JSON"));
}

}  // namespace hone
