// How long an application waits for its first reduction of a new key, with an empty cache and the
// default options. $HONE_DEVICE chooses the device, as --device does, and is "vulkan" by default.

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "hone/backends/device.h"
#include "hone/backends/linked/all_backends.h"
#include "hone/backends/select.h"
#include "hone/kernels/kernels.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

absl::Status TimeFirstCall(benchmark::State& state, const Reduction& reduction,
                           const std::filesystem::path& cache) {
  const char* selector = std::getenv("HONE_DEVICE");
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<Device> device,
                        OpenDevice(AllBackends(), selector == nullptr ? "vulkan" : selector));
  const uint64_t vector_bytes = reduction.shape.vectors() * sizeof(float);
  if (vector_bytes * reduction.shape.length > device->info().limits.max_buffer_bytes) {
    state.SkipWithMessage("the input is larger than this device's largest buffer");
    return absl::OkStatus();
  }
  HONE_ASSIGN_OR_RETURN(const auto elements,
                        device->Allocate(vector_bytes * reduction.shape.length));
  HONE_ASSIGN_OR_RETURN(const auto values, device->Allocate(vector_bytes * reduction.k));
  HONE_ASSIGN_OR_RETURN(const auto indices, device->Allocate(vector_bytes * reduction.k));

  int64_t trials = 0;
  DispatchOptions options = {.tuning = {.cache_dir = cache}, .log = [](auto) {}};
  options.tuning.on_progress = [&](const Progress& progress) { trials = progress.trials; };
  Kernels kernels(*device, options);
  while (state.KeepRunning()) {
    HONE_RETURN_IF_ERROR(kernels.Reduce(Stream::Blocking(), reduction, elements->view(),
                                        values->view(),
                                        reduction.with_indices ? indices->view() : BufferView()));
  }
  if (trials == 0) return absl::InternalError("nothing was tuned");
  HONE_ASSIGN_OR_RETURN(const Bindings config, kernels.Prepare(reduction));
  state.counters["trials"] = static_cast<double>(trials);
  state.SetLabel(absl::StrCat(device->info().adapter.name, ": ", ToString(config)));
  return absl::OkStatus();
}

void NewKey(benchmark::State& state, const Reduction& reduction) {
  const std::filesystem::path cache =
      std::filesystem::temp_directory_path() / absl::StrCat("hone-new-key-", getpid());
  const absl::Status status = TimeFirstCall(state, reduction, cache);
  if (!status.ok()) state.SkipWithError(std::string(status.message()));
  std::filesystem::remove_all(cache);
}

void Once(benchmark::Benchmark* timed) {
  timed->Iterations(1)->UseRealTime()->Unit(benchmark::kMillisecond);
}

using enum ReduceOp;
constexpr ElementType kFloat = ElementType::kFloat32;

BENCHMARK_CAPTURE(NewKey, sum_1000x1000, Reduction{kSum, {1000, 1000, 1}})->Apply(Once);
BENCHMARK_CAPTURE(NewKey, top8_256x32000, Reduction{kTopK, {256, 32000, 1}, kFloat, 8, true})
    ->Apply(Once);
BENCHMARK_CAPTURE(NewKey, max_4096x16384, Reduction{kMax, {4096, 16384, 1}, kFloat, 1, true})
    ->Apply(Once);

}  // namespace
}  // namespace hone
