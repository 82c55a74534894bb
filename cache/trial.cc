#include "hone/cache/trial.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace hone {
namespace {

// In the order of TrialStatus.
constexpr std::array<std::string_view, 7> kStatusNames = {
    "ok",      "compile_failed", "launch_failed", "wrong_output", "out_of_bounds",
    "crashed", "timed_out"};

}  // namespace

std::string_view StatusName(TrialStatus status) {
  return kStatusNames.at(static_cast<size_t>(status));
}

std::optional<TrialStatus> StatusNamed(std::string_view name) {
  const auto* found = std::ranges::find(kStatusNames, name);
  if (found == kStatusNames.end()) return std::nullopt;
  return static_cast<TrialStatus>(found - kStatusNames.begin());
}

}  // namespace hone
