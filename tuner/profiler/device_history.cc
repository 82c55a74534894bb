#include "hone/tuner/profiler/device_history.h"

#include <algorithm>

namespace hone {

Turn DeviceHistory::NextTurn(const Request& request, uint64_t workload_id) const {
  Turn turn = {.time_to_beat_ms = request.time_to_beat_ms, .probe_ms = probe_ms_};
  if (const auto times = workloads_.find(workload_id);
      times != workloads_.end() && request.may_lose) {
    turn.time_to_beat_ms = std::min(turn.time_to_beat_ms, times->second.best_ms);
  }
  return turn;
}

void DeviceHistory::Record(const Request& request, uint64_t workload_id, const std::string& code,
                           const Outcome& outcome) {
  if (outcome.probe_ms) probe_ms_ = outcome.probe_ms;
  const Trial& trial = outcome.trials.front();
  if (!trial.ok() || request.kind != Request::Kind::kMeasure) return;
  Times& times = workloads_[workload_id];
  times.best_ms = std::min(times.best_ms, trial.time_ms);
  times.by_code.try_emplace(
      code, Estimate{.mean = trial.time_ms, .margin = trial.margin_ms, .samples = trial.samples});
}

std::optional<Trial> DeviceHistory::FindTwin(const Request& request, uint64_t workload_id,
                                             const std::string& code) const {
  const auto times = workloads_.find(workload_id);
  if (times == workloads_.end()) return std::nullopt;
  const auto found = times->second.by_code.find(code);
  if (found == times->second.by_code.end()) return std::nullopt;
  return Trial{.config = request.configs.front(),
               .time_ms = found->second.mean,
               .margin_ms = found->second.margin,
               .samples = found->second.samples};
}

}  // namespace hone
