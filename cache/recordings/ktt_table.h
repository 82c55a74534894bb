#ifndef HONE_CACHE_RECORDINGS_KTT_TABLE_H_
#define HONE_CACHE_RECORDINGS_KTT_TABLE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/cache/recording_details.h"
#include "hone/cache/trial.h"

// KTT's CSV: the kernel's name, durations, launch sizes, parameters, and then counters. Version 1
// adds a second table of the failures, with a status in place of the durations.

namespace hone {

bool LooksLikeKttTable(std::string_view text);

// Errors begin with `file_name` and the line.
absl::StatusOr<std::vector<Trial>> ParseKttTable(std::string_view text,
                                                 const std::string& file_name,
                                                 RecordingDetails& details);

}  // namespace hone

#endif  // HONE_CACHE_RECORDINGS_KTT_TABLE_H_
