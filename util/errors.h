#ifndef HONE_UTIL_ERRORS_H_
#define HONE_UTIL_ERRORS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace hone {

// The same error as "PLACE: message". An OK status, or an empty place, changes nothing.
absl::Status At(std::string_view place, const absl::Status& status);

// Whether the user's input caused the error: kInvalidArgument or kNotFound.
bool IsBadInput(const absl::Status& status);

// " (did you mean X?)" if one of `known` is close to `name`, else " (known: A, B, ...)".
std::string Suggestion(std::string_view name, const std::vector<std::string>& known);

// A map's keys, as Suggestion takes them.
template <typename Map>
std::vector<std::string> Names(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.push_back(entry.first);
  return names;
}

}  // namespace hone

#endif  // HONE_UTIL_ERRORS_H_
