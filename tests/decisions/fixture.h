#ifndef HONE_TESTS_DECISIONS_FIXTURE_H_
#define HONE_TESTS_DECISIONS_FIXTURE_H_

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "hone/cache/cache_folder.h"
#include "hone/problem/problem_keys.h"
#include "hone/tests/runtime/dispatcher_fixture.h"
#include "hone/tests/tuner/results.h"
#include "hone/tuner/autotuner.h"

namespace hone {

// Autotune and the dispatcher, on one problem and one cache.
class DecisionsFixture : public DispatcherFixture {
 protected:
  static absl::Status AddOnTheHost(const Bindings&, HostBuffers& buffers) {
    const std::span y = buffers.Get<float>("y");
    for (size_t i = 0; i < y.size(); ++i) y[i] += buffers.Get<float>("x")[i];
    return absl::OkStatus();
  }

  CacheFolder folder() const { return CacheFolder(options_.tuning.cache_dir.value_or("")); }

  absl::StatusOr<Tuning> TryTuning(int64_t n, const AutoTuningConfig& config) {
    Problem problem = problem_;
    problem.shape["n"] = n;
    return Autotune(problem, device_, config);
  }

  Tuning TuneAt(int64_t n, const AutoTuningConfig& config) {
    absl::StatusOr<Tuning> tuning = TryTuning(n, config);
    EXPECT_OK(tuning);
    return std::move(tuning).value_or(Tuning());
  }
  Tuning TuneAt(int64_t n) { return TuneAt(n, options_.tuning); }

  // After its first trial.
  Tuning TuneUntilInterrupted(int64_t n) {
    std::atomic<bool> interrupt = false;
    AutoTuningConfig config = options_.tuning;
    config.interrupt = &interrupt;
    config.on_progress = [&](const Progress&) { interrupt = true; };
    return TuneAt(n, config);
  }

  // What Autotune gives with tuning disabled.
  std::string Recalled(int64_t n) {
    AutoTuningConfig config = options_.tuning;
    config.enabled = false;
    return Winner(TuneAt(n, config));
  }

  Decision Stored(const ShapeKey& key) const {
    const TunerCache cache = folder().LoadDecisions(device_.info().adapter).value();
    return cache.GetDecision(ProgramKey(problem_, Api::kOpenCl), key).value_or(Decision());
  }
};

}  // namespace hone

#endif  // HONE_TESTS_DECISIONS_FIXTURE_H_
