#include "hone/backends/opencl/wait.h"

#include <algorithm>
#include <future>
#include <memory>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "hone/backends/device_health.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/polling.h"
#include "hone/util/awake_clock.h"

namespace hone::opencl {
namespace {

// Becomes ready when the event ends, if the driver accepts the callback.
std::future<void> Completion(cl_event event) {
  auto* promise = new std::promise<void>;  // The callback may outlive the wait.
  std::future<void> completion = promise->get_future();
  const auto notify = [](cl_event, cl_int, void* data) {
    std::unique_ptr<std::promise<void>>(static_cast<std::promise<void>*>(data))->set_value();
  };
  if (clSetEventCallback(event, CL_COMPLETE, notify, promise) != CL_SUCCESS) delete promise;
  return completion;
}

}  // namespace

absl::Status Wait(cl_event event, absl::Duration timeout, WaitStyle style) {
  // Bounds the delay where a driver makes no callback for a command that failed.
  constexpr absl::Duration kLongestSleep = absl::Milliseconds(20);

  AwakeClock clock;
  const std::future<void> completion =
      style == WaitStyle::kCallback ? Completion(event) : std::future<void>();
  for (;;) {
    cl_int state = CL_QUEUED;
    const cl_int code =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state, nullptr);
    if (code != CL_SUCCESS || state <= CL_COMPLETE) {
      return ExecutionStatus(code != CL_SUCCESS ? code : state, "running");
    }
    const absl::Duration elapsed = clock.Elapsed();
    if (elapsed >= timeout) return TimedOut(timeout);
    if (completion.valid()) {
      completion.wait_for(absl::ToChronoNanoseconds(std::min(kLongestSleep, timeout - elapsed)));
    } else {
      PauseBeforePolling(elapsed, timeout);
    }
  }
}

}  // namespace hone::opencl
