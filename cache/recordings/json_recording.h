#ifndef HONE_CACHE_RECORDINGS_JSON_RECORDING_H_
#define HONE_CACHE_RECORDINGS_JSON_RECORDING_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/cache/recording_details.h"
#include "hone/cache/trial.h"

namespace hone {

// Whether the text starts as a JSON object does, or with a comment.
bool LooksLikeJson(std::string_view text);

// The trials of T4 results, or of a Kernel Tuner cache file, which may have been interrupted.
// `name` places the errors.
absl::StatusOr<std::vector<Trial>> ParseJsonRecording(std::string_view text, std::string_view name,
                                                      RecordingDetails& details);

}  // namespace hone

#endif  // HONE_CACHE_RECORDINGS_JSON_RECORDING_H_
