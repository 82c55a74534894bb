#ifndef HONE_TUNER_PROFILER_DEVICE_HISTORY_H_
#define HONE_TUNER_PROFILER_DEVICE_HISTORY_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "hone/cache/trial.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/profiler/profiler.h"
#include "hone/tuner/profiler/supervisor.h"
#include "hone/tuner/timing/device_conditions.h"

namespace hone {

// What the trials so far on one device mean for the next.
class DeviceHistory {
 public:
  // The request's own time to beat is as old as its compile, so a newer one may replace it.
  Turn NextTurn(const Request& request, uint64_t workload_id) const;

  void Record(const Request& request, uint64_t workload_id, const std::string& code,
              const Outcome& outcome);

  // The result of another configuration that compiled to the same code, if there was one.
  std::optional<Trial> FindTwin(const Request& request, uint64_t workload_id,
                                const std::string& code) const;

  void Forget(uint64_t workload_id) { workloads_.erase(workload_id); }

 private:
  struct Times {
    double best_ms = kNoTimeToBeat;
    std::map<std::string, Trial> by_code;  // Only what was measured of the code.
  };

  DeviceConditions conditions_;
  std::map<uint64_t, Times> workloads_;
};

}  // namespace hone

#endif  // HONE_TUNER_PROFILER_DEVICE_HISTORY_H_
