#include "hone/util/errors.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace hone {
namespace {

constexpr size_t kLongestSuggestedName = 100;
constexpr size_t kMostListedNames = 20;

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const bool same = absl::ascii_tolower(letter) == absl::ascii_tolower(b[j - 1]);
      const size_t replaced = diagonal + (same ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

absl::Status At(std::string_view place, const absl::Status& status) {
  if (status.ok() || place.empty()) return status;
  return {status.code(), absl::StrCat(place, ": ", status.message())};
}

bool IsBadInput(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status);
}

std::string Suggestion(std::string_view name, const std::vector<std::string>& known) {
  name = name.substr(0, kLongestSuggestedName);
  const std::string* closest = nullptr;
  size_t closest_distance = (name.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    if (candidate.size() >= name.size() + closest_distance) continue;
    if (const size_t distance = EditDistance(name, candidate); distance < closest_distance) {
      closest = &candidate;
      closest_distance = distance;
    }
  }
  if (closest != nullptr) return absl::StrCat(" (did you mean ", *closest, "?)");
  if (known.empty() || known.size() > kMostListedNames) return "";
  return absl::StrCat(" (known: ", absl::StrJoin(known, ", "), ")");
}

}  // namespace hone
