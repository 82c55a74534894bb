#ifndef HONE_TUNER_EVALUATORS_IN_PROCESS_EVALUATOR_H_
#define HONE_TUNER_EVALUATORS_IN_PROCESS_EVALUATOR_H_

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/evaluators/answer_queue.h"
#include "hone/tuner/profiler/device_history.h"
#include "hone/tuner/profiler/profiler.h"

namespace hone {

// Evaluates on a device of this process, compiling on several threads. It starts at once, but a
// candidate that crashes takes the process with it, and one that hangs leaves the device unusable.
class InProcessEvaluator : public Evaluator {
 public:
  // `device` and `problem` must outlive it.
  InProcessEvaluator(Device& device, const Problem& problem, const ProfilerOptions& options,
                     int threads, std::function<absl::Time()> now = absl::Now);
  ~InProcessEvaluator() override;

  int capacity() const override { return static_cast<int>(threads_.size()); }
  absl::Status Submit(Request request) override;
  absl::StatusOr<std::optional<Answer>> Next(absl::Time deadline) override;
  // Waits for those that have started.
  void Cancel() override;

 private:
  class LocalSupervisor;

  void Work();

  Profiler profiler_;

  std::mutex mutex_;
  std::condition_variable changed_;
  DeviceHistory history_;
  WorkloadIds workload_ids_;
  std::deque<Request> queue_;
  AnswerQueue answers_;
  absl::Status error_;  // For Next to return, after the answers that came before it.
  int running_ = 0;
  bool device_taken_ = false;
  bool cancelling_ = false;
  bool closing_ = false;
  absl::Status unusable_;  // Why the device can no longer be used.
  std::vector<std::thread> threads_;
};

}  // namespace hone

#endif  // HONE_TUNER_EVALUATORS_IN_PROCESS_EVALUATOR_H_
