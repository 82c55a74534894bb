#ifndef HONE_TUNER_TUNING_H_
#define HONE_TUNER_TUNING_H_

#include <filesystem>
#include <optional>
#include <vector>

#include "absl/time/time.h"
#include "hone/backends/device_info.h"
#include "hone/tuner/tune_result.h"

namespace hone {

// What Autotune returns: the configuration to run, and the search behind it.
struct Tuning {
  DeviceInfo device;
  // What to run. None if no configuration worked.
  std::optional<Bindings> config;
  TuneResult result;   // Empty if tuning is disabled.
  absl::Time started;  // What the times of this call's trials count from.
  std::optional<size_t> space_size;
  std::filesystem::path journal;
  bool stored = false;                // Whether the cache now holds this as its decision.
  std::vector<Tuning> other_devices;  // Where a cluster has further models of device.
};

}  // namespace hone

#endif  // HONE_TUNER_TUNING_H_
