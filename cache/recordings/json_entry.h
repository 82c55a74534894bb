#ifndef HONE_CACHE_RECORDINGS_JSON_ENTRY_H_
#define HONE_CACHE_RECORDINGS_JSON_ENTRY_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/trial.h"
#include "hone/util/json.h"

// One configuration's entry in a recording that is JSON: what the formats share, and each one's
// reader.

namespace hone {

struct JsonEntry {
  Trial trial;
  std::string_view outcome;  // In the format's own word.
  double overhead_ms = 0;
  bool exported = false;  // By `bench export`.
};

// `unit` is that of the file's times in milliseconds, and for T4 it is 0 if the file states none.
absl::StatusOr<JsonEntry> ReadT4Result(const Json& result, double unit);
absl::StatusOr<JsonEntry> ReadKttResult(const Json& result, double unit);
absl::StatusOr<JsonEntry> ReadKernelTunerLine(const Json& line,
                                              const std::vector<std::string>& names);

// Adds nothing for a configuration that never ran.
absl::Status AddTrial(JsonEntry entry, std::vector<Trial>& trials);

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}
absl::Status TooManyParameters();

// 0 unless it is a number above that.
double NumberIn(const Json& json);
// The word that stands in place of a number, if one does.
std::string_view WordIn(const Json& json);
// "16", 16.0 and 16 are one value, unless the writer is known to keep the types `exact`. Null and
// objects become texts, as Python prints them.
Value ParameterValue(const Json& json, bool exact = false);
// For a shape, which only labels results. So what is past the limit is left out.
Bindings BindingsIn(const Json& json);

struct Samples {
  int count = 0;
  double mean = 0;
  double margin = 0;  // Of the mean's 95% confidence interval.
};

Samples Summarise(const Json& times);

}  // namespace hone

#endif  // HONE_CACHE_RECORDINGS_JSON_ENTRY_H_
