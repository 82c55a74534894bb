#include "hone/cache/recordings/csv_recording.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/recordings/csv.h"
#include "hone/cache/recordings/csv_cell.h"
#include "hone/cache/recordings/exported_columns.h"
#include "hone/cache/recordings/odd_rows.h"
#include "hone/space/search_space.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

using Record = std::vector<std::string>;

constexpr int kMaxTitleLines = 20;
constexpr size_t kMaxNameBytes = 256;
// What tools write in place of a number that there is none of.
constexpr std::string_view kBlanks[] = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "inf"};

std::optional<size_t> ColumnNamed(const Record& header, std::string_view name, size_t from = 0) {
  const auto found = std::ranges::find(header.begin() + from, header.end(), name, Normalised);
  if (found == header.end()) return {};
  return found - header.begin();
}

std::optional<TrialStatus> StatusOfWord(std::string_view word) {
  if (const std::optional<TrialStatus> status = StatusNamed(word)) return status;
  const std::string name = Normalised(word);
  if (name == "runtime_failed" || name == "invalid") return TrialStatus::kLaunchFailed;
  return StatusNamed(name);
}

class Table {
 public:
  // None unless the record is a header.
  static std::optional<Table> WithHeader(const Record& header, char separator) {
    const std::optional<size_t> time = ColumnNamed(header, "time_ms");
    if (!time.has_value()) return {};
    return Table(header, *time, ExportedColumns::In(header), separator);
  }

  // The columns that take memory in every trial.
  size_t named_columns() const {
    return parameters_.size() + (exported_ ? exported_->measurement_count() : 0);
  }

  absl::Status CheckHeader() const {
    if (parameters_.size() > kMaxParameters) {
      return absl::InvalidArgumentError(
          absl::StrCat("more parameters than the limit of ", kMaxParameters));
    }
    if (exported_ && exported_->measurement_count() > kMaxParameters) {
      return absl::InvalidArgumentError(
          absl::StrCat("more measurements than the limit of ", kMaxParameters));
    }
    std::set<std::string_view> names;
    for (const std::string& name : std::span(header_).first(exported_ ? time_ : header_.size())) {
      if (name.size() > kMaxNameBytes) {
        return absl::InvalidArgumentError(
            absl::StrCat("a column's name is longer than the limit of ", kMaxNameBytes, " bytes"));
      }
      if (!name.empty() && !names.insert(name).second) {
        return absl::InvalidArgumentError(absl::StrCat("two columns are named ", name));
      }
    }
    if (exported_ || !parameters_.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError("the parameters' columns must come before time_ms");
  }

  // The first that is neither a parameter nor a known result, such as power_w.
  std::optional<std::string> IgnoredColumn() const {
    for (size_t column = time_ + 1; column < header_.size(); ++column) {
      if (IsUnknown(column) && !(exported_ && exported_->Has(column))) return header_[column];
    }
    return {};
  }

  bool RepeatsHeader(const Record& record) const { return record == header_; }

  absl::Status Read(Record& record, Trial& trial) const {
    while (record.size() > header_.size() && record.back().empty()) record.pop_back();
    if (record.size() > header_.size() || record.size() <= time_) {
      return absl::InvalidArgumentError(
          absl::StrCat(record.size(), " fields, but the header has ", header_.size()));
    }
    record.resize(header_.size());
    trial.config.reserve(parameters_.size());
    for (const auto& [name, column] : parameters_) {
      // A journal can have trials from before a parameter was added.
      if (record[column].empty() && exported_) continue;
      if (record[column].empty()) return Error(column, record, "a parameter needs a value");
      HONE_ASSIGN_OR_RETURN(Value value, ValueAt(column, record));
      trial.config.emplace(name, std::move(value));
    }
    HONE_ASSIGN_OR_RETURN(trial.compile_ms, Milliseconds(compile_, record));
    HONE_ASSIGN_OR_RETURN(trial.measure_ms, Milliseconds(bench_, record));
    if (exported_) exported_->ReadDetails(record, trial);
    return ReadOutcome(record, trial);
  }

 private:
  // In an exported table, a parameter may have the name of a result.
  Table(Record header, size_t time_column, std::optional<ExportedColumns> exported, char separator)
      : header_(std::move(header)),
        time_(exported ? exported->first() : time_column),
        status_(ColumnNamed(header_, "status", exported ? time_ : 0)),
        compile_(ColumnNamed(header_, "compile_ms", exported ? time_ : 0)),
        bench_(ColumnNamed(header_, "bench_ms", exported ? time_ : 0)),
        exported_(std::move(exported)),
        decimal_commas_(separator != ',') {
    for (size_t column = 0; column < time_; ++column) {
      if (IsUnknown(column)) parameters_.emplace(Unmarked(header_[column]), column);
    }
  }

  // A column without a name is a row number, as data frames write.
  bool IsUnknown(size_t column) const {
    return !header_[column].empty() && column != status_ && column != compile_ && column != bench_;
  }

  absl::Status Error(size_t column, const Record& record, std::string_view cause) const {
    return absl::InvalidArgumentError(
        absl::StrCat(header_[column], " is \"", record[column].substr(0, 80), "\": ", cause));
  }

  absl::StatusOr<Value> ValueAt(size_t column, const Record& record) const {
    const std::string& word = record[column];
    if (IsMarkedAsText(word)) return Value(word.substr(1));
    Value number = ValueOfWord(word);
    const size_t comma = word.find(',');
    if (comma == std::string::npos || !number.AsNumber().has_value()) return number;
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
    const auto is_it = [&](std::string_view blank) {
      return absl::EqualsIgnoreCase(record[*column], blank);
    };
    if (!column || std::ranges::any_of(kBlanks, is_it)) return 0;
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
  std::optional<ExportedColumns> exported_;  // If `bench export` wrote the table.
  bool decimal_commas_;
  std::map<std::string, size_t> parameters_;  // Their columns.
};

absl::StatusOr<std::vector<Trial>> ReadRows(const Table& table, CsvReader& reader,
                                            const std::string& file_name, OddRows& odd_rows) {
  HONE_RETURN_IF_ERROR(table.CheckHeader());
  const size_t most = MostRows(table.named_columns());
  const size_t rows = reader.CountRecords(most + 1);
  const absl::Status too_many = TooManyRows(table.named_columns());
  if (rows > most) return too_many;
  const std::optional<std::string> ignored = table.IgnoredColumn();
  absl::flat_hash_set<Bindings> seen;
  std::vector<Trial> trials;
  trials.reserve(rows);
  const auto is_odd = [&](const absl::Status& status) {
    if (!status.ok()) odd_rows.Add(At(absl::StrCat(file_name, ":", reader.line()), status));
    return !status.ok();
  };
  for (Record record;;) {
    // After a quote that is never closed, nothing more can be read.
    if (is_odd(reader.Next(record)) || record.empty()) return trials;
    if (table.RepeatsHeader(record)) continue;
    if (trials.size() == most) return too_many;  // A stray quote can mislead the count.
    if (is_odd(table.Read(record, trials.emplace_back()))) {
      trials.pop_back();
      continue;
    }
    // The column may be a parameter in the wrong place, and then rows would be lost.
    if (ignored.has_value() && !seen.insert(trials.back().config).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("repeats a configuration. If ", *ignored,
                       " is a parameter, move it before time_ms; if not, remove it"));
    }
  }
}

}  // namespace

absl::StatusOr<std::vector<Trial>> ParseCsvRecording(std::string_view text,
                                                     const std::string& file_name) {
  absl::Status unreadable;
  // The right separator is the one that sets time_ms apart.
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvReader reader(text, separator);
    Record header;
    for (int i = 0; i <= kMaxTitleLines; ++i) {
      const absl::Status status = reader.Next(header);
      unreadable.Update(At(absl::StrCat(file_name, ":", reader.line()), status));
      const std::optional<Table> table = Table::WithHeader(header, separator);
      if (!status.ok()) break;
      if (!table.has_value()) continue;
      OddRows odd_rows;
      absl::StatusOr<std::vector<Trial>> trials = ReadRows(*table, reader, file_name, odd_rows);
      if (!trials.ok()) return At(absl::StrCat(file_name, ":", reader.line()), trials.status());
      HONE_RETURN_IF_ERROR(odd_rows.Report(trials->size()));
      return trials;
    }
  }
  HONE_RETURN_IF_ERROR(unreadable);
  return absl::InvalidArgumentError(absl::StrCat(
      file_name,
      ": neither a journal, nor a table with a time_ms column or KTT's header, nor JSON"));
}

}  // namespace hone
