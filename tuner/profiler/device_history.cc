#include "hone/tuner/profiler/device_history.h"

#include <algorithm>

namespace hone {

Turn DeviceHistory::NextTurn(const Request& request, uint64_t workload_id) const {
  Turn turn = {.time_to_beat_ms = request.time_to_beat_ms, .conditions = conditions_};
  if (const auto times = workloads_.find(workload_id);
      times != workloads_.end() && request.may_lose) {
    turn.time_to_beat_ms = std::min(turn.time_to_beat_ms, times->second.best_ms);
  }
  return turn;
}

void DeviceHistory::Record(const Request& request, uint64_t workload_id, const std::string& code,
                           const Outcome& outcome) {
  conditions_ = outcome.conditions.value_or(conditions_);
  const Trial& trial = outcome.trials.front();
  if (!trial.ok() || request.kind != Request::Kind::kMeasure) return;
  Times& times = workloads_[workload_id];
  times.best_ms = std::min(times.best_ms, trial.time_ms);
  times.by_code.try_emplace(code, Trial{.time_ms = trial.time_ms,
                                        .margin_ms = trial.margin_ms,
                                        .samples = trial.samples,
                                        .measurements = trial.measurements});
}

std::optional<Trial> DeviceHistory::FindTwin(const Request& request, uint64_t workload_id,
                                             const std::string& code) const {
  const auto times = workloads_.find(workload_id);
  if (times == workloads_.end()) return std::nullopt;
  const auto found = times->second.by_code.find(code);
  if (found == times->second.by_code.end()) return std::nullopt;
  Trial twin = found->second;
  twin.config = request.configs.front();
  return twin;
}

}  // namespace hone
