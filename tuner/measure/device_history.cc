#include "hone/tuner/measure/device_history.h"

#include <algorithm>

namespace hone {

Turn DeviceHistory::NextTurn(const Request& request, uint64_t workload_id) const {
  Turn turn = {.time_to_beat_ms = request.time_to_beat_ms, .pace_ms = pace_ms_};
  if (const auto best = best_ms_.find(workload_id); best != best_ms_.end() && request.may_lose) {
    turn.time_to_beat_ms = std::min(turn.time_to_beat_ms, best->second);
  }
  return turn;
}

void DeviceHistory::Record(const Request& request, uint64_t workload_id, const std::string& code,
                           const Outcome& outcome) {
  if (outcome.pace_ms) pace_ms_ = outcome.pace_ms;
  const Trial& trial = outcome.trials.front();
  if (!trial.ok() || request.kind != Request::Kind::kMeasure) return;
  double& best = best_ms_.try_emplace(workload_id, trial.time_ms).first->second;
  best = std::min(best, trial.time_ms);
  by_code_.try_emplace(
      {workload_id, code},
      Trial{.time_ms = trial.time_ms, .margin_ms = trial.margin_ms, .samples = trial.samples});
}

std::optional<Trial> DeviceHistory::FindTwin(const Request& request, uint64_t workload_id,
                                             const std::string& code) const {
  const auto found = by_code_.find({workload_id, code});
  if (found == by_code_.end()) return std::nullopt;
  Trial twin = found->second;
  twin.config = request.configs.front();
  return twin;
}

}  // namespace hone
