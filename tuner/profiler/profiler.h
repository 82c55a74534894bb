#ifndef HONE_TUNER_PROFILER_PROFILER_H_
#define HONE_TUNER_PROFILER_PROFILER_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/cache/trial.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/profiler/recent_kernels.h"
#include "hone/tuner/profiler/supervisor.h"
#include "hone/tuner/timing/clock_probe.h"
#include "hone/tuner/timing/keep_busy_lock.h"
#include "hone/tuner/verify/device_comparison.h"
#include "hone/tuner/verify/shared_blobs.h"
#include "hone/tuner/verify/verifier.h"

namespace hone {

struct ProfilerOptions {
  // For one compile, and for one run of a configuration's launches. By default a compile has 60 s,
  // and a run 30 s at first and then 100 times the best time, but at least 10 s.
  std::optional<absl::Duration> timeout;
  // Whether outputs are screened on the device. By default, large ones on a GPU are.
  std::optional<bool> compare_on_device;
  // Whether other processes verify their candidates at the same time, which on a CPU driver
  // includes generating their code.
  bool overlap_checks = false;
  // Whether nothing else uses the device, so that idle work may hold a GPU's clock up.
  bool may_keep_busy = false;
  size_t workloads_kept = 1;
};

struct Outcome {
  std::vector<Trial> trials;  // None if the request was cancelled.
  // The device is lost or still busy, or a kernel has written to the process's own memory.
  bool device_is_unusable = false;
  std::optional<DeviceConditions> conditions;  // For the next Turn, if anything was timed.
};

// The device memory that flushing caches takes.
uint64_t CacheFlushBytes(const DeviceInfo& device);

// Compiles, verifies and times. Every evaluator that has a device measures through this.
class Profiler {
 public:
  Profiler(Device& device, const Problem& problem, const ProfilerOptions& options,
           FileDescriptor blobs = {}, std::function<absl::Time()> now = absl::Now)
      : device_(device),
        problem_(problem),
        options_(options),
        blobs_(std::move(blobs)),
        now_(std::move(now)),
        recent_kernels_(device) {}

  // Thread-safe. `workload_id` names the request's workload in every process. An error means that
  // the workload cannot be set up here, or that its reference does not work.
  absl::StatusOr<Outcome> Profile(const Request& request, uint64_t workload_id,
                                  Supervisor& supervisor);

 private:
  class ProfileRun;

  absl::StatusOr<std::shared_ptr<Verifier>> VerifierFor(const Request& request,
                                                        uint64_t workload_id);

  Device& device_;
  const Problem& problem_;
  const ProfilerOptions options_;
  SharedBlobs blobs_;
  const std::function<absl::Time()> now_;
  RecentKernels recent_kernels_;
  std::atomic<int64_t> measurements_begun_ = 0;

  std::mutex testbed_mutex_;  // For the members up to the last. Taken first.
  std::unique_ptr<DeviceComparison> device_comparison_;
  std::unique_ptr<Buffer> cache_flush_;
  ClockProbe clock_probe_;  // Empty on a CPU, whose clock is not the device's own.
  std::deque<std::pair<uint64_t, std::shared_ptr<Verifier>>> verifiers_;
  KeepBusyLock queue_lock_;  // Last, so that it stops before what it runs is freed.
};

}  // namespace hone

#endif  // HONE_TUNER_PROFILER_PROFILER_H_
