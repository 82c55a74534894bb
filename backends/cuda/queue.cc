#include "hone/backends/cuda/queue.h"

#include <algorithm>
#include <variant>

#include "hone/backends/cuda/image.h"
#include "hone/backends/cuda/kernel.h"
#include "hone/backends/polling.h"
#include "hone/util/awake_clock.h"
#include "hone/util/status_macros.h"

namespace hone::cuda {
namespace {

template <typename Kind>
bool Is(const Command& command) {
  return std::holds_alternative<Kind>(command);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Queue>> Queue::Create(const Context& context) {
  CUstream stream = nullptr;
  // One that blocks would wait for the application's null stream, and break a capture there.
  HONE_RETURN_IF_ERROR(context.Note(context.driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING),
                                    "making a stream"));
  return std::unique_ptr<Queue>(new Queue(context, stream));
}

Queue::~Queue() {
  if (context_.health.hung()) return;
  for (CUevent event : events_) context_.driver.cuEventDestroy(event);
  context_.driver.cuStreamDestroy(stream_);
}

absl::Status Queue::PrepareTiming() {
  if (gate_ != nullptr) return absl::OkStatus();
  HONE_ASSIGN_OR_RETURN(gate_, StartGate::Create(context_));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<absl::Duration>> Queue::Run(std::span<const Command> commands,
                                                       absl::Duration timeout) {
  recorded_ = 0;
  const bool is_timed = std::ranges::any_of(commands, Is<StartTimer>);
  if (is_timed) {
    HONE_RETURN_IF_ERROR(PrepareTiming());
    HONE_RETURN_IF_ERROR(context_.Note(gate_->Close(stream_), "launching"));
  }
  const absl::Status enqueued = EnqueueAll(commands);
  if (is_timed) gate_->Open();
  // Even after a refusal, the earlier commands must end before their buffers may go.
  HONE_RETURN_IF_ERROR(Wait(timeout));
  HONE_RETURN_IF_ERROR(enqueued);
  std::vector<absl::Duration> times;
  for (size_t start = 0; start < recorded_; start += 2) {
    float milliseconds = 0;
    HONE_RETURN_IF_ERROR(context_.Note(
        context_.driver.event_elapsed_time(&milliseconds, events_[start], events_[start + 1]),
        "reading the timer"));
    times.push_back(absl::Milliseconds(milliseconds));
  }
  return times;
}

absl::Status Queue::EnqueueAll(std::span<const Command> commands) {
  while (!commands.empty()) {
    // An application would set a symbol once, so no timer counts that.
    const auto last = Is<StartTimer>(commands.front())
                          ? std::ranges::find_if(commands, Is<StopTimer>)
                          : commands.begin();
    const std::span<const Command> stretch(commands.begin(), last + 1);
    HONE_RETURN_IF_ERROR(SetSymbols(stretch));
    for (const Command& command : stretch) HONE_RETURN_IF_ERROR(Enqueue(command));
    commands = commands.subspan(stretch.size());
  }
  return absl::OkStatus();
}

absl::Status Queue::SetSymbols(std::span<const Command> commands) {
  for (const Command& command : commands) {
    const auto* launch = std::get_if<LaunchCommand>(&command);
    if (launch == nullptr) continue;
    const auto* kernel = dynamic_cast<const CudaKernel*>(launch->kernel);
    if (kernel == nullptr) return absl::InvalidArgumentError("the kernel is not CUDA's");
    HONE_RETURN_IF_ERROR(kernel->SetSymbols(stream_, launch->arguments));
  }
  return absl::OkStatus();
}

absl::Status Queue::Enqueue(const Command& command) {
  const Driver& driver = context_.driver;
  if (const auto* launch = std::get_if<LaunchCommand>(&command)) {
    return static_cast<const CudaKernel*>(launch->kernel)
        ->Launch(stream_, launch->groups, launch->arguments);
  }
  if (const auto* copy = std::get_if<CopyCommand>(&command)) {
    if (copy->from.size == 0) return absl::OkStatus();
    return context_.Note(driver.cuMemcpyDtoDAsync(AddressOf(copy->to), AddressOf(copy->from),
                                                  copy->from.size, stream_),
                         "copying a buffer");
  }
  if (const auto* fill = std::get_if<FillCommand>(&command)) {
    if (fill->buffer.size == 0) return absl::OkStatus();
    return context_.Note(
        driver.cuMemsetD32Async(AddressOf(fill->buffer), fill->pattern,
                                fill->buffer.size / sizeof(fill->pattern), stream_),
        "filling a buffer");
  }
  if (const auto* copy = std::get_if<ImageCopyCommand>(&command)) {
    const auto* image = dynamic_cast<const CudaImage*>(copy->image);
    if (image == nullptr) return absl::InvalidArgumentError("the image is not CUDA's");
    return context_.Note(image->EnqueueCopy(stream_, *copy), "copying an image");
  }
  return RecordEvent();
}

absl::Status Queue::RecordEvent() {
  if (recorded_ == events_.size()) {
    CUevent event = nullptr;
    HONE_RETURN_IF_ERROR(
        context_.Note(context_.driver.cuEventCreate(&event, CU_EVENT_DEFAULT), "making a timer"));
    events_.push_back(event);
  }
  return context_.Note(context_.driver.cuEventRecord(events_[recorded_++], stream_),
                       "setting a timer");
}

absl::Status Queue::Wait(absl::Duration timeout) {
  for (AwakeClock clock;;) {
    const CUresult state = context_.driver.cuStreamQuery(stream_);
    if (state != CUDA_ERROR_NOT_READY) return context_.Note(state, "running");
    const absl::Duration elapsed = clock.Elapsed();
    if (elapsed >= timeout) return context_.health.Note(TimedOut(timeout));
    PauseBeforePolling(elapsed, timeout);
  }
}

absl::Status Queue::Finish(CUresult enqueued, std::string_view action) {
  HONE_RETURN_IF_ERROR(context_.Note(enqueued, action));
  return context_.Note(context_.driver.cuStreamSynchronize(stream_), action);
}

absl::Status Queue::Write(std::span<const std::byte> from, const BufferView& to) {
  return Finish(context_.driver.cuMemcpyHtoDAsync(AddressOf(to), from.data(), from.size(), stream_),
                "writing a buffer");
}

absl::Status Queue::Read(const BufferView& from, std::span<std::byte> to) {
  return Finish(context_.driver.cuMemcpyDtoHAsync(to.data(), AddressOf(from), to.size(), stream_),
                "reading a buffer");
}

}  // namespace hone::cuda
