#ifndef HONE_BACKENDS_CUDA_QUEUE_H_
#define HONE_BACKENDS_CUDA_QUEUE_H_

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/cuda/context.h"
#include "hone/backends/cuda/start_gate.h"
#include "hone/backends/device.h"

namespace hone::cuda {

// hone's own stream, with its timers. The caller makes the context current, and takes turns.
class Queue {
 public:
  static absl::StatusOr<std::unique_ptr<Queue>> Create(const Context& context);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  // The first Run that has a timer does this, unless it has been done.
  absl::Status PrepareTiming();

  // The commands have been checked.
  absl::StatusOr<std::vector<absl::Duration>> Run(std::span<const Command> commands,
                                                  absl::Duration timeout);

  absl::Status Write(std::span<const std::byte> from, const BufferView& to);
  absl::Status Read(const BufferView& from, std::span<std::byte> to);

 private:
  Queue(const Context& context, CUstream stream) : context_(context), stream_(stream) {}

  absl::Status EnqueueAll(std::span<const Command> commands);
  absl::Status Enqueue(const Command& command);
  absl::Status SetSymbols(std::span<const Command> commands);
  absl::Status RecordEvent();
  absl::Status Wait(absl::Duration timeout);
  absl::Status Finish(CUresult enqueued, std::string_view action);

  const Context& context_;
  CUstream stream_;
  std::unique_ptr<StartGate> gate_;
  std::vector<CUevent> events_;  // Kept for later runs. Each timer takes two.
  size_t recorded_ = 0;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_QUEUE_H_
