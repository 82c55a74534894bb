#ifndef HONE_CACHE_RECORDINGS_CSV_RECORDING_H_
#define HONE_CACHE_RECORDINGS_CSV_RECORDING_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/cache/trial.h"
#include "hone/space/value.h"

namespace hone {

// The columns that end a table from `bench export`.
inline constexpr std::string_view kExportedColumns[] = {
    "time_ms", "status", "margin_ms", "samples", "compile_ms", "bench_ms", "elapsed_s", "reason"};

// Reads a table with a column for each parameter, then time_ms, and optionally status, compile_ms
// and bench_ms. Errors begin with `file_name` and the line.
absl::StatusOr<std::vector<Trial>> ParseCsvRecording(std::string_view text,
                                                     const std::string& file_name);

// The field that reads back as `value`. Text gets an apostrophe before it where it would otherwise
// pass for a number, for nothing, or in a spreadsheet for a formula.
std::string CsvCell(const Value& value);

}  // namespace hone

#endif  // HONE_CACHE_RECORDINGS_CSV_RECORDING_H_
