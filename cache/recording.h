#ifndef HONE_CACHE_RECORDING_H_
#define HONE_CACHE_RECORDING_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/cache/journal.h"
#include "hone/cache/recording_details.h"  // IWYU pragma: export
#include "hone/cache/trial.h"
#include "hone/space/expression.h"
#include "hone/space/space.h"

namespace hone {

// The trials of a journal, or of a CSV table, T4 results, KTT's results or a Kernel Tuner cache,
// which may be gzipped. A row that cannot be read is left out with a warning. Where a configuration
// recurs, its last trial stands. A file with no trials is an error.
absl::StatusOr<std::vector<Trial>> ReadRecording(const std::filesystem::path& path,
                                                 RecordingDetails* details = nullptr);

// The space of exactly the trials' configurations, whatever their order. All must have the same
// parameters.
absl::StatusOr<Space> SpaceOfTrials(const std::vector<Trial>& trials,
                                    std::vector<Expression> hints = {});

}  // namespace hone

#endif  // HONE_CACHE_RECORDING_H_
