#ifndef HONE_TUNER_MEASURE_DEVICE_HISTORY_H_
#define HONE_TUNER_MEASURE_DEVICE_HISTORY_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "hone/cache/trial.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/measure/supervisor.h"

namespace hone {

// What the trials so far on one device mean for the next.
class DeviceHistory {
 public:
  // A GPU slows its clock when it idles.
  explicit DeviceHistory(bool cools_down) : cools_down_(cools_down) {}

  // The request's own time to beat is as old as its compile, so a newer one may replace it.
  Turn NextTurn(const Request& request, uint64_t workload_id) const;

  void Record(const Request& request, uint64_t workload_id, const std::string& code,
              const Trial& trial);

  // The result of another configuration that compiled to the same code, if there was one.
  std::optional<Trial> FindTwin(const Request& request, uint64_t workload_id,
                                const std::string& code) const;

 private:
  bool IsCold() const;

  bool cools_down_;
  std::optional<absl::Time> last_use_;
  std::map<uint64_t, double> best_ms_;
  std::map<std::pair<uint64_t, std::string>, Trial> by_code_;
};

}  // namespace hone

#endif  // HONE_TUNER_MEASURE_DEVICE_HISTORY_H_
