#ifndef HONE_TUNER_DECISIONS_REVISION_H_
#define HONE_TUNER_DECISIONS_REVISION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "hone/cache/refutation.h"
#include "hone/tuner/decisions/stored_decisions.h"
#include "hone/tuner/tune_result.h"

// What a search's result does to the stored decisions. A winner is replaced only by one that has
// beaten it side by side, or when it has failed or has left the space.

namespace hone {

enum class SearchScope : uint8_t {
  kWholeSpace,
  kPartOfSpace,  // It can refute a stored choice, but not replace one.
};

struct Revision {
  std::optional<Variant> variant;  // If its description is new, or has changed.
  std::vector<DecisionEdit> edits;
  bool stores_winner = false;      // Whether the result's winner is now its shape's.
  std::vector<std::string> notes;  // Which winners went or stayed, and why.
};

// Changes `stored`, and no file.
Revision Revise(StoredDecisions& stored, const Bindings& shape, const TuneResult& result,
                SearchScope scope);

// Makes the same revision in the cache's files, beside what other processes have stored since
// `stored` was loaded.
absl::Status SaveRevision(const StoredDecisions& stored, const Revision& revision,
                          const Bindings& shape, const TuneResult& result, SearchScope scope);

}  // namespace hone

#endif  // HONE_TUNER_DECISIONS_REVISION_H_
