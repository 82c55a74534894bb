#ifndef HONE_BACKENDS_OPENCL_BATCH_H_
#define HONE_BACKENDS_OPENCL_BATCH_H_

#include <cstddef>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/sub_buffers.h"
#include "hone/backends/opencl/wait.h"

namespace hone::opencl {

// The commands of one Run, on an in-order queue with profiling. Visit each, then call Finish.
class Batch {
 public:
  explicit Batch(cl_command_queue queue) : queue_(queue) {}

  absl::Status operator()(const LaunchCommand& launch);
  absl::Status operator()(const CopyCommand& copy);
  absl::Status operator()(const ImageCopyCommand& copy);
  absl::Status operator()(const FillCommand& fill);
  absl::Status operator()(StartTimer /*unused*/);
  absl::Status operator()(StopTimer /*unused*/);

  // Waits for all that was enqueued.
  absl::Status Finish(absl::Duration timeout, WaitStyle style);

  // A timer is the sum of its commands' own times. The gaps between them are left out, since
  // that is where the host enqueues, and where PoCL generates code.
  absl::StatusOr<std::vector<absl::Duration>> Timers() const;

 private:
  // Keeps the event of a command, if it was enqueued.
  absl::Status Keep(absl::Status enqueued, const cl_event& event);

  cl_command_queue queue_;
  SubBuffers sub_buffers_;
  std::vector<OwnedEvent> events_;
  std::vector<std::pair<size_t, size_t>> timers_;  // Ranges of `events_`.
};

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_BATCH_H_
