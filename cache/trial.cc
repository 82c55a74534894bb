#include "hone/cache/trial.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "hone/cache/by_config.h"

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

void KeepLatest(std::vector<Trial>& trials) {
  ByConfig<Trial*> places;
  places.reserve(trials.size());
  auto next = trials.begin();
  for (Trial& trial : trials) {
    if (&*next != &trial) *next = std::move(trial);
    if (const auto [place, is_new] = places.try_emplace(&next->config, &*next); is_new) {
      ++next;
    } else {
      *place->second = std::move(*next);
    }
  }
  trials.erase(next, trials.end());
}

}  // namespace hone
