#include "hone/tuner/search/priors.h"

#include <optional>
#include <utility>

namespace hone {

Prior PriorOfTrials(const std::vector<Trial>& trials, const Space& space) {
  Prior prior;
  for (const Trial& trial : trials) {
    std::optional<Config> point = space.Find(trial.config);
    if (!point.has_value() || trial.transient) continue;
    prior.push_back({*std::move(point), trial.ok() ? std::optional(trial.time_ms) : std::nullopt});
  }
  return prior;
}

}  // namespace hone
