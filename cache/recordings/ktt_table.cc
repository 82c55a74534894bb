#include "hone/cache/recordings/ktt_table.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/recordings/csv.h"
#include "hone/cache/recordings/csv_cell.h"
#include "hone/cache/recordings/json_entry.h"
#include "hone/cache/recordings/odd_rows.h"
#include "hone/cache/recordings/time_unit.h"
#include "hone/space/search_space.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

using Record = std::vector<std::string>;

// Titles may stand above the header, within this many bytes.
constexpr size_t kHeaderWithin = 4096;
// The groups are the header's line and its separator.
constexpr LazyRE2 kHeader = {
    R"((?im)^( *"?kernel name"? *([,;\t|]) *"?(?:\w+ duration *\(|status).*))", RE2::Latin1};
constexpr LazyRE2 kDuration = {R"((?i)(total|kernel|computation) duration *\((.+)\))"};
constexpr LazyRE2 kLaunchSize = {R"((?i)(?:global|local) size(?: \d+)?)"};
// Nothing marks where the parameters end. So this knows the counters: names that no macro can have,
// Nsight's, which have two underscores in a row, and nvprof's.
constexpr LazyRE2 kCounter = {
    R"(.*(?:\W|__).*|Power|Energy|ipc|(?:inst|flop|stall)_[a-z0-9_]+|)"
    R"([a-z0-9_]+_(?:utilization|transactions|throughput|efficiency|occupancy|hit_rate))"};

// The columns under one header.
class Section {
 public:
  static absl::StatusOr<Section> Of(Record header) {
    Section section(std::move(header));
    const Record& names = section.header_;
    size_t column = 1;
    for (std::string kind, unit; column < names.size(); ++column) {
      if (RE2::FullMatch(names[column], *kDuration, &kind, &unit)) {
        // The total includes what the host does between launches, and KTT ranks by it.
        if (section.time_ && !absl::EqualsIgnoreCase(kind, "total")) continue;
        section.time_ = column;
        HONE_ASSIGN_OR_RETURN(section.unit_, MillisecondsIn(unit, 1));
      } else if (!RE2::FullMatch(names[column], *kLaunchSize) &&
                 (column > 1 || !absl::EqualsIgnoreCase(names[column], "status"))) {
        break;
      }
    }
    section.parameters_ = column;
    while (column < names.size() && !names[column].empty() &&
           !RE2::FullMatch(names[column], *kCounter)) {
      ++column;
    }
    section.counters_ = column;
    if (section.counters_ == section.parameters_)
      return Invalid("no parameter follows the launch sizes");
    if (section.counters_ - section.parameters_ > kMaxParameters) {
      return Invalid(absl::StrCat("more parameters than the limit of ", kMaxParameters));
    }
    section.end_ = std::min(names.size(), section.counters_ + kMaxParameters);
    return section;
  }

  // The columns that take memory in every trial.
  size_t named_columns() const { return end_ - parameters_; }

  absl::StatusOr<Trial> Read(const Record& record) const {
    if (record.size() < counters_) {
      return Invalid(absl::StrCat(record.size(), " fields, but the header has ", header_.size()));
    }
    Trial trial;
    for (size_t column = parameters_; column < counters_; ++column) {
      if (record[column].empty()) return Invalid(absl::StrCat(header_[column], " has no value"));
      // KTT writes the float 32.0 as 32, and a spreadsheet the reverse.
      const Value value = ValueOfWord(record[column]);
      const std::optional<int64_t> whole =
          value.get_if<double>() ? value.AsInteger() : std::nullopt;
      trial.config[header_[column]] = whole ? Value(*whole) : value;
    }
    for (size_t column = counters_; column < std::min(end_, record.size()); ++column) {
      const std::optional<double> value = ValueOfWord(record[column]).AsNumber();
      if (value && !header_[column].empty()) trial.measurements.emplace(header_[column], *value);
    }
    if (!time_) {
      trial.reason = record[1];
      trial.status = absl::StrContainsIgnoreCase(trial.reason, "results differ")
                         ? TrialStatus::kWrongOutput
                         : TrialStatus::kLaunchFailed;
      return trial;
    }
    // To divide by 1000 keeps the decimal digits, which to multiply by 0.001 does not.
    trial.time_ms = ValueOfWord(record[*time_]).AsNumber().value_or(0) / (1 / unit_);
    if (trial.time_ms > 0 && std::isfinite(trial.time_ms)) return trial;
    return Invalid(absl::StrCat(header_[*time_], " is \"", record[*time_].substr(0, 80),
                                "\": expected a time above 0"));
  }

 private:
  explicit Section(Record header) : header_(std::move(header)) {}

  Record header_;
  std::optional<size_t> time_;  // None in the table of failures.
  double unit_ = 1;
  // Where each kind of column begins.
  size_t parameters_ = 0;
  size_t counters_ = 0;
  size_t end_ = 0;
};

}  // namespace

bool LooksLikeKttTable(std::string_view text) {
  // A table of hone's own kind may begin in the same way.
  std::string_view header;
  return RE2::PartialMatch(text.substr(0, kHeaderWithin), *kHeader, &header) &&
         !absl::StrContainsIgnoreCase(header, "time_ms");
}

absl::StatusOr<std::vector<Trial>> ParseKttTable(std::string_view text,
                                                 const std::string& file_name,
                                                 RecordingDetails& details) {
  std::string_view header = text;
  char separator = ',';
  RE2::PartialMatch(text.substr(0, kHeaderWithin), *kHeader, &header, &separator);
  const std::string_view titles = text.substr(0, header.data() - text.data());
  CsvReader reader(text.substr(titles.size()), separator);
  const auto place = [&] {
    return absl::StrCat(file_name, ":", std::ranges::count(titles, '\n') + reader.line());
  };
  std::optional<Section> section;
  std::vector<Trial> trials;
  OddRows odd_rows;
  size_t most_rows = 0;
  for (Record record;;) {
    if (const absl::Status status = reader.Next(record); !status.ok()) {
      odd_rows.Add(At(place(), status));
      break;
    }
    if (record.empty()) break;
    if (!section || absl::EqualsIgnoreCase(record[0], "kernel name")) {
      absl::StatusOr<Section> next = Section::Of(std::move(record));
      if (!next.ok()) return At(place(), next.status());
      const size_t most = MostRows(next->named_columns());
      most_rows = section ? std::min(most_rows, most) : most;
      if (!section && reader.CountRecords(most + 1) > most) most_rows = 0;
      section = *std::move(next);
      continue;
    }
    if (trials.size() >= most_rows) return At(place(), TooManyRows(section->named_columns()));
    absl::StatusOr<Trial> trial = section->Read(record);
    if (!trial.ok()) {
      odd_rows.Add(At(place(), trial.status()));
      continue;
    }
    if (trials.empty()) details.problem = record[0];
    trials.push_back(*std::move(trial));
  }
  HONE_RETURN_IF_ERROR(odd_rows.Report(trials.size()));
  return trials;
}

}  // namespace hone
