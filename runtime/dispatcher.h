#ifndef HONE_RUNTIME_DISPATCHER_H_
#define HONE_RUNTIME_DISPATCHER_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hone/backends/device.h"
#include "hone/problem/problem.h"
#include "hone/runtime/dispatch/call_form.h"
#include "hone/runtime/dispatch/route.h"
#include "hone/runtime/dispatch/scratch_pool.h"
#include "hone/runtime/dispatch_options.h"  // IWYU pragma: export
#include "hone/runtime/lookup/word_table.h"

namespace hone {

class Router;

// Where a call's launches go.
struct Stream {
  // A cl_command_queue, a VkCommandBuffer that is being recorded, or a CUstream or cudaStream_t.
  // Only CUDA has a null stream, so elsewhere a call on one fails.
  Stream(void* handle) : handle(handle), lane(handle) {}
  // Command buffers that all go to one VkQueue may say so, and then share their scratch buffers.
  Stream(void* handle, const void* queue) : handle(handle), lane(queue) {}

  // None: the call runs on the device's own queue, and returns when it has ended.
  static Stream Blocking() { return {nullptr, &kBlockingLane}; }
  bool is_blocking() const { return lane == &kBlockingLane; }

  void* handle;
  const void* lane;  // Streams with the same lane share scratch buffers.

 private:
  static constexpr char kBlockingLane = 0;  // Only its address matters.
};

// Launches one problem's fastest known configuration for each call's shape. Thread-safe.
//
//   auto saxpy = Dispatcher::Create(problem, *device, {.arguments = {"a", "x", "y"}});
//   (*saxpy)->Launch(queue, {n},
//                    {Scalar::Of(2.F), BufferView{x, 0, 4 * n}, BufferView{y, 0, 4 * n}});
//
// Candidates run on buffers of their own, so only the call's one launch touches the caller's.
class Dispatcher {
 public:
  // Reads the cache, and compiles nothing. `device` must outlive the dispatcher.
  static absl::StatusOr<std::unique_ptr<Dispatcher>> Create(Problem problem, Device& device,
                                                            DispatchOptions options = {});
  // The work that it launched must have ended. A search in the background is interrupted, and goes
  // on at the next start.
  ~Dispatcher();

  // Enqueues or records the launches. `shape` and `arguments` are as DispatchOptions names them.
  // Barriers before and after the call are the caller's to add, as for a single kernel.
  absl::Status Launch(Stream stream, absl::Span<const int64_t> shape,
                      absl::Span<const KernelArgument> arguments);

  // Does all that a first Launch at this shape would, such as tuning, but launches nothing. Returns
  // the configuration.
  absl::StatusOr<Bindings> Prepare(absl::Span<const int64_t> shape);

  // The configuration that is ready to launch at this shape, or null. Takes no lock, and allocates
  // nothing. It lasts until ReleaseKernels, or as long as the dispatcher.
  [[gnu::always_inline]] const Bindings* Find(absl::Span<const int64_t> shape) const {
    uint64_t route = 0;
    if (shape.size() != rank_ || !table_.Find(shape, {&route, 1})) return nullptr;
    return &PointerIn<const Route>(route)->config;
  }

  // Until no search is left in the background.
  void WaitForTuning();

  // Frees the scratch buffers of a stream whose work has ended, and will not be submitted again.
  void ReleaseScratch(Stream stream) { scratch_.Release(stream.lane); }
  // Frees all kernels, which later calls make again. No other call may be under way, and the work
  // that was launched must have ended and not be submitted again.
  void ReleaseKernels();

  Counters counters() const;

 private:
  Dispatcher(std::unique_ptr<const Problem> problem, Device& device, CallForm form,
             DispatchOptions options);

  // All but the plain case: a known shape with one launch, on a stream.
  [[gnu::noinline]] absl::Status LaunchSteps(Stream stream, absl::Span<const int64_t> shape,
                                             absl::Span<const KernelArgument> arguments);

  bool CanEnqueueOn(Stream stream) const {
    return stream.handle != nullptr || (has_null_stream_ && !stream.is_blocking());
  }

  const bool has_null_stream_;
  const size_t rank_;
  const size_t argument_count_;
  const size_t row_words_;
  WordTable table_;
  const CallForm form_;
  const std::unique_ptr<const Problem> problem_;
  Device& device_;
  ScratchPool scratch_;
  std::unique_ptr<Router> router_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_DISPATCHER_H_
