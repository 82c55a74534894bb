#include "hone/cache/recordings/exported_columns.h"

#include <algorithm>
#include <array>
#include <concepts>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/recordings/csv_cell.h"
#include "hone/cache/storage/record.h"
#include "hone/cache/trial_fields.h"
#include "hone/space/search_space.h"

namespace hone {
namespace {

constexpr std::array<std::string_view, 8> kFixedColumns = {
    "time_ms", "status", "margin_ms", "samples", "compile_ms", "bench_ms", "elapsed_s", "reason"};
constexpr std::string_view kMeasurementPrefix = "measurement:";

// Other tuners' tables say bench_ms.
std::string_view ColumnName(const TrialField& field) {
  return field.name == "measure_ms" ? "bench_ms" : field.name;
}

template <typename T>
std::string CellOf(const T& value) {
  if constexpr (std::same_as<T, TrialStatus>) {
    return std::string(StatusName(value));
  } else if constexpr (std::same_as<T, Bindings>) {
    return CsvCell(RecordText(Syntax::kJson, value));
  } else if constexpr (std::same_as<T, std::string>) {
    return value.empty() ? "" : CsvCell(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return CsvCell(value);
  } else {
    return "";
  }
}

template <typename T>
void ReadCell(const std::string& cell, T& value) {
  if constexpr (std::same_as<T, Bindings>) {
    if (!RecordReader(Syntax::kJson, cell).Read(value)) value.clear();
  } else if constexpr (std::same_as<T, std::string>) {
    value = Unmarked(cell);
  } else if constexpr (std::is_arithmetic_v<T>) {
    const double number = std::max(0.0, ValueOfWord(cell).AsNumber().value_or(0));
    value = static_cast<T>(std::integral<T> ? std::min(number, 1e9) : number);
  }
}

}  // namespace

ExportedColumns::ExportedColumns(std::span<const std::string> header, size_t first)
    : first_(first), names_(header.begin() + static_cast<ptrdiff_t>(first), header.end()) {
  const Trial blank;
  ForEachField(blank, [&](const TrialField& field, const auto&) {
    const auto found = std::ranges::find(names_, ColumnName(field), Normalised);
    std::optional<size_t>& column = fields_.emplace_back();
    if (field.IsSingleResult() && found != names_.end()) column = first + (found - names_.begin());
  });
  for (size_t column = first; column < header.size(); ++column) {
    if (!absl::StartsWithIgnoreCase(header[column], kMeasurementPrefix)) continue;
    if (measurements_.size() > kMaxParameters) break;  // Enough for a reader to refuse the table.
    measurements_.emplace(header[column].substr(kMeasurementPrefix.size()), column);
  }
}

ExportedColumns ExportedColumns::For(std::span<const Trial> trials) {
  std::set<std::string_view> rare_fields;
  std::set<std::string_view> measurements;
  for (const Trial& trial : trials) {
    ForEachDetail(trial, [&](const TrialField& field, const auto& value) {
      if (field.presence == TrialField::Presence::kFew && field.IsShown(trial, value)) {
        rare_fields.insert(field.name);
      }
    });
    for (const auto& [name, value] : trial.measurements) measurements.insert(name);
  }
  std::vector<std::string> header(kFixedColumns.begin(), kFixedColumns.end());
  const Trial blank;
  ForEachDetail(blank, [&](const TrialField& field, const auto&) {
    const bool used =
        field.presence != TrialField::Presence::kFew || rare_fields.contains(field.name);
    if (used && std::ranges::count(header, field.name) == 0) header.emplace_back(field.name);
  });
  for (const std::string_view name : measurements) {
    header.push_back(absl::StrCat(kMeasurementPrefix, name));
  }
  return {header, 0};
}

std::optional<ExportedColumns> ExportedColumns::In(std::span<const std::string> header) {
  const auto fixed = std::ranges::find_end(header, kFixedColumns, {}, Normalised);
  if (fixed.empty()) return std::nullopt;
  return ExportedColumns(header, fixed.begin() - header.begin());
}

bool ExportedColumns::Has(size_t column) const {
  return std::ranges::count(fields_, std::optional(column)) > 0 ||
         std::ranges::count(measurements_, column, &NameMap<size_t>::value_type::second) > 0;
}

void ExportedColumns::AppendHeader(std::string& text) const {
  for (const std::string& name : names_) absl::StrAppend(&text, CsvCell(name), ",");
  text.back() = '\n';
}

void ExportedColumns::AppendRow(const Trial& trial, std::string& text) const {
  std::vector<std::string> cells(names_.size());
  auto next = fields_.begin();
  ForEachField(trial, [&](const TrialField& field, const auto& value) {
    const std::optional<size_t>& column = *next++;
    if (column && field.IsShown(trial, value)) cells[*column - first_] = CellOf(value);
  });
  for (const auto& [name, value] : trial.measurements) {
    const auto column = measurements_.find(name);
    if (column != measurements_.end()) cells[column->second - first_] = CellOf(value);
  }
  for (const std::string& cell : cells) text.append(cell).push_back(',');
  text.back() = '\n';
}

void ExportedColumns::ReadDetails(std::span<const std::string> row, Trial& trial) const {
  auto next = fields_.begin();
  ForEachField(trial, [&](const TrialField& field, auto& value) {
    const std::optional<size_t>& column = *next++;
    if (column && field.kind == TrialField::Kind::kDetail) ReadCell(row[*column], value);
  });
  for (const auto& [name, column] : measurements_) {
    if (const std::optional<double> number = ValueOfWord(row[column]).AsNumber()) {
      trial.measurements.emplace(name, *number);
    }
  }
}

}  // namespace hone
