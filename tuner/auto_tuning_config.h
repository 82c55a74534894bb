#ifndef HONE_TUNER_AUTO_TUNING_CONFIG_H_
#define HONE_TUNER_AUTO_TUNING_CONFIG_H_

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "hone/cache/trial.h"
#include "hone/space/plan_filter.h"
#include "hone/space/search_space.h"
#include "hone/strategies/tuning_strategy.h"
#include "hone/tuner/host_reference.h"
#include "hone/tuner/tune_options.h"

namespace hone {

struct WeightedShape {
  Bindings shape;  // Changes to the problem's own.
  double weight = 1;
};

struct AutoTuningConfig {
  // Disabled, nothing is measured: the answer is the stored decision, and else the default.
  bool enabled = true;
  std::optional<SearchSpace> search_space;  // In place of the problem's.
  TuningStrategy strategy;

  // Limits are for one kernel and shape, and count earlier runs too.
  std::optional<absl::Duration> max_tuning_time;
  std::optional<int64_t> max_trials;
  std::optional<double> target_ms;
  bool time_starts_now = false;  // Leaves earlier runs out of `max_tuning_time`.
  // By default a search stops when it has converged, unless it is exhaustive or has one of the
  // limits above.
  std::optional<bool> until_converged;

  uint64_t seed = 0;
  PlanFilter filter;  // A filtered search is journalled, but stores no decision.
  // One configuration for all of these, by their weighted mean time. It stores no decision either.
  std::vector<WeightedShape> shapes;
  Objective objective;  // What to minimise, if not the time.

  HostReference host_reference;               // In place of the problem's reference.
  std::map<std::string, SharedBytes> inputs;  // In place of those that the problem describes.

  std::vector<std::vector<Trial>> priors;  // What other devices or shapes measured.
  bool priors_from_cache = true;           // Adds this program's other journals to those.

  std::optional<std::filesystem::path> cache_dir;  // By default, CacheFolder::DefaultRoot().
  bool store_decision = true;                      // Trials are journalled either way.
  bool retry_failures = false;
  std::optional<absl::Duration> trial_timeout;  // For one compile, and for one run.
  std::optional<int> compilers;                 // By default, by the cores and the device's memory.
  // The path of hone-worker, for tuning in workers. By default hone looks for it.
  std::optional<std::filesystem::path> worker_program;

  std::function<void(const Progress&)> on_progress;
  const std::atomic<bool>* interrupt = nullptr;  // Once true, the best so far is returned.

  // Each objective, host reference and set of inputs has decisions of its own, under these names.
  // By default a function goes by its C++ type, and inputs by their contents.
  struct Names {
    std::string objective;
    std::string host_reference;
    std::string inputs;
  } names;
};

}  // namespace hone

#endif  // HONE_TUNER_AUTO_TUNING_CONFIG_H_
