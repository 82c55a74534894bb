#ifndef HONE_CACHE_DECISIONS_EDITED_DECISION_FILE_H_
#define HONE_CACHE_DECISIONS_EDITED_DECISION_FILE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "hone/cache/decisions/decision_file.h"

namespace hone {

// ParseDecisionFile for a file that is not as hone wrote it: takes any TOML, and checks every
// entry.
absl::StatusOr<DecisionTable> ParseEditedDecisionFile(std::string_view text, std::string_view name);

}  // namespace hone

#endif  // HONE_CACHE_DECISIONS_EDITED_DECISION_FILE_H_
