#ifndef HONE_CACHE_RECORDINGS_CSV_RECORDING_H_
#define HONE_CACHE_RECORDINGS_CSV_RECORDING_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/cache/trial.h"

namespace hone {

// Reads a table with a column for each parameter, then time_ms, and optionally status, compile_ms
// and bench_ms. Errors begin with `file_name` and the line.
absl::StatusOr<std::vector<Trial>> ParseCsvRecording(std::string_view text,
                                                     const std::string& file_name);

}  // namespace hone

#endif  // HONE_CACHE_RECORDINGS_CSV_RECORDING_H_
