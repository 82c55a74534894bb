#ifndef HONE_BACKENDS_CUDA_START_GATE_H_
#define HONE_BACKENDS_CUDA_START_GATE_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "hone/backends/cuda/context.h"
#include "hone/backends/cuda/module.h"

namespace hone::cuda {

// Holds a stream back until the host has enqueued all that will be timed. Otherwise an idle GPU
// would start a timer at once, and count the wait for the launch that follows. The gate opens by
// itself after 2 ms, so it can never hang. The caller makes the context current.
class StartGate {
 public:
  static absl::StatusOr<std::unique_ptr<StartGate>> Create(const Context& context);
  StartGate(const StartGate&) = delete;
  StartGate& operator=(const StartGate&) = delete;
  ~StartGate();

  CUresult Close(CUstream stream);
  void Open() { std::atomic_ref(*opened_).store(closed_); }

 private:
  StartGate(const Context& context, std::unique_ptr<Module> module, CUfunction wait,
            uint32_t* opened)
      : context_(context), module_(std::move(module)), wait_(wait), opened_(opened) {}

  const Context& context_;
  const std::unique_ptr<Module> module_;
  CUfunction wait_;
  uint32_t* opened_;  // Host memory that the GPU reads. It catches up with `closed_`.
  uint32_t closed_ = 0;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_START_GATE_H_
