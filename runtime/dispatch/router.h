#ifndef HONE_RUNTIME_DISPATCH_ROUTER_H_
#define HONE_RUNTIME_DISPATCH_ROUTER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/cache/cache_folder.h"
#include "hone/problem/problem.h"
#include "hone/runtime/dispatch/call_form.h"
#include "hone/runtime/dispatch/kernel_store.h"
#include "hone/runtime/dispatch/route.h"
#include "hone/runtime/dispatch/route_store.h"
#include "hone/runtime/dispatch/search_queue.h"
#include "hone/runtime/dispatch_options.h"
#include "hone/runtime/lookup/miss_log.h"
#include "hone/runtime/lookup/word_table.h"
#include "hone/tuner/decisions/known_choices.h"

namespace hone {

// A dispatcher's slow path: from a shape that is not in its table to a row there. Thread-safe.
class Router {
 public:
  using Arguments = std::optional<std::span<const KernelArgument>>;

  // `options` are settled: the environment is in them, and they name a cache folder.
  Router(const Problem& problem, Device& device, const CallForm& form, DispatchOptions options,
         WordTable& table);

  absl::Status LoadDecisions();

  // Tunes if the policy says so. `arguments` are checked before that. A call that is being captured
  // into a graph never tunes, and leaves that to the next call at its shape.
  absl::Status Resolve(std::span<const int64_t> values, const Arguments& arguments,
                       bool is_capturing, Row& row);

  void WaitForTuning() { searches_.Wait(); }
  void ReleaseKernels();
  Counters counters() const { return log_.counters(); }

 private:
  using Inputs = std::map<std::string, SharedBytes>;

  // A bucket that the cache had no decision for.
  struct Miss {
    std::once_flag handled;
    std::string explanation;
  };

  absl::Status HandleMiss(const CallShape& shape, const Arguments& arguments);
  void Tune(const CallShape& shape, Inputs inputs);
  void NoteFailedTuning(const Bindings& shape, std::string_view cause);

  // A configuration's kernels, if they can run at this shape.
  absl::StatusOr<Executable> Build(const Bindings& constants, const Bindings& config);
  // The caller holds `mutex_`.
  absl::Status Choose(const CallShape& shape, Row& row);

  const Problem& problem_;
  Device& device_;
  const CallForm& form_;
  const DispatchOptions options_;
  const CacheFolder folder_;
  MissLog log_;
  KernelStore kernels_;

  std::mutex mutex_;  // Never held during a search.
  WordTable& table_;
  KnownChoices choices_;
  std::map<ShapeKey, std::shared_ptr<Miss>> misses_;
  RouteStore routes_;

  SearchQueue searches_;  // Last, so that its thread ends before anything else does.
};

}  // namespace hone

#endif  // HONE_RUNTIME_DISPATCH_ROUTER_H_
