#include "hone/backends/opencl/batch.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/image.h"
#include "hone/backends/opencl/kernel.h"
#include "hone/backends/opencl/sub_buffers.h"
#include "hone/backends/opencl/wait.h"
#include "hone/util/status_macros.h"

namespace hone::opencl {
namespace {

absl::StatusOr<cl_ulong> Timestamp(cl_event event, cl_profiling_info name) {
  cl_ulong time = 0;
  HONE_RETURN_IF_ERROR(ExecutionStatus(
      clGetEventProfilingInfo(event, name, sizeof(time), &time, nullptr), "reading the timer"));
  return time;
}

}  // namespace

absl::Status Batch::Keep(absl::Status enqueued, const cl_event& event) {
  if (enqueued.ok() && event != nullptr) events_.emplace_back(event);
  return enqueued;
}

absl::Status Batch::operator()(const LaunchCommand& launch) {
  const auto* kernel = dynamic_cast<const OpenClKernel*>(launch.kernel);
  if (kernel == nullptr) return absl::InvalidArgumentError("the kernel is not OpenCL's");
  cl_event event = nullptr;
  return Keep(kernel->Launch(queue_, launch.groups, launch.arguments, sub_buffers_, &event), event);
}

absl::Status Batch::operator()(const CopyCommand& copy) {
  if (copy.from.size == 0) return absl::OkStatus();
  cl_event event = nullptr;
  const cl_int code =
      clEnqueueCopyBuffer(queue_, MemoryOf(copy.from), MemoryOf(copy.to), copy.from.offset,
                          copy.to.offset, copy.from.size, 0, nullptr, &event);
  return Keep(ToStatus(code, "copying a buffer"), event);
}

absl::Status Batch::operator()(const ImageCopyCommand& copy) {
  if (dynamic_cast<const OpenClImage*>(copy.image) == nullptr) {
    return absl::InvalidArgumentError("the image is not OpenCL's");
  }
  const ImageView view = copy.image->view();
  auto* image = static_cast<cl_mem>(view.handle);
  const std::array<size_t, 3> origin{};
  const std::array<size_t, 3> region = {view.extent[0], view.extent[1], view.extent[2]};
  cl_event event = nullptr;
  const cl_int code =
      copy.direction == ImageCopyCommand::Direction::kToImage
          ? clEnqueueCopyBufferToImage(queue_, MemoryOf(copy.buffer), image, copy.buffer.offset,
                                       origin.data(), region.data(), 0, nullptr, &event)
          : clEnqueueCopyImageToBuffer(queue_, image, MemoryOf(copy.buffer), origin.data(),
                                       region.data(), copy.buffer.offset, 0, nullptr, &event);
  return Keep(ToStatus(code, "copying an image"), event);
}

absl::Status Batch::operator()(const FillCommand& fill) {
  if (fill.buffer.size == 0) return absl::OkStatus();
  cl_event event = nullptr;
  const cl_int code =
      clEnqueueFillBuffer(queue_, MemoryOf(fill.buffer), &fill.pattern, sizeof(fill.pattern),
                          fill.buffer.offset, fill.buffer.size, 0, nullptr, &event);
  return Keep(ToStatus(code, "filling a buffer"), event);
}

absl::Status Batch::operator()(StartTimer /*unused*/) {
  timers_.emplace_back(events_.size(), events_.size());
  return absl::OkStatus();
}

absl::Status Batch::operator()(StopTimer /*unused*/) {
  timers_.back().second = events_.size();
  return absl::OkStatus();
}

absl::Status Batch::Finish(absl::Duration timeout, WaitStyle style) {
  if (events_.empty()) return absl::OkStatus();
  HONE_RETURN_IF_ERROR(ExecutionStatus(clFlush(queue_), "submitting"));
  HONE_RETURN_IF_ERROR(Wait(events_.back().get(), timeout, style));
  // Returns at once. It reports a fault that the last event's state does not show.
  return ExecutionStatus(clFinish(queue_), "running");
}

absl::StatusOr<std::vector<absl::Duration>> Batch::Timers() const {
  std::vector<absl::Duration> times;
  for (const auto& [first, last] : timers_) {
    absl::Duration& time = times.emplace_back();
    for (size_t i = first; i < last; ++i) {
      cl_event event = events_[i].get();
      HONE_ASSIGN_OR_RETURN(const cl_ulong start, Timestamp(event, CL_PROFILING_COMMAND_START));
      HONE_ASSIGN_OR_RETURN(const cl_ulong end, Timestamp(event, CL_PROFILING_COMMAND_END));
      // rusticl in Mesa 22 gives every event these, which would make all candidates tie.
      if (start == 2 && end == 3) {
        return absl::FailedPreconditionError(
            "the driver makes up its profiling times; update it, or use another device");
      }
      time += absl::Nanoseconds(std::max(start, end) - start);
    }
  }
  return times;
}

}  // namespace hone::opencl
