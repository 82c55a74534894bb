#ifndef HONE_RUNTIME_DISPATCH_OPTIONS_H_
#define HONE_RUNTIME_DISPATCH_OPTIONS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "hone/runtime/lookup/miss_log.h"
#include "hone/runtime/policy.h"
#include "hone/tuner/auto_tuning_config.h"

namespace hone {

struct DispatchOptions {
  // The whole-number shape values that each call gives, in this order. The others stay as the
  // problem has them. May be left out where the problem has at most one.
  std::vector<std::string> shape;
  // The arguments that each call gives, in this order: every input and output, and any scalars
  // that replace the problem's values. By default the inputs and outputs, in the problem's order.
  std::vector<std::string> arguments;

  Policy policy = Policy::kTuneOnFirstUse;  // $HONE_POLICY overrides it.
  // For each bucket of shapes. With no limit of time or trials, a search ends when it converges, or
  // after 10 s. $HONE_CACHE_DIR overrides `cache_dir`. `filter`, `shapes`, `inputs`, `interrupt`
  // and `store_decision` must stay as they are.
  AutoTuningConfig tuning;
  // Tunes on copies of the first call's inputs, and not on the values that the problem describes.
  // The work that fills them must have been submitted to the device's queue by then.
  bool copy_inputs = false;
  // Tunes in worker processes, so that no candidate can take the application down. It needs
  // the program hone-worker, or a call of ServeIfWorker first in main().
  bool use_workers = false;

  // How many exact shapes stay ready to launch. One that was displaced is lowered again.
  size_t shapes_kept = 16384;
  // Only the application knows when a kernel is no longer in use, so past this many, a shape that
  // needs another fails until Dispatcher::ReleaseKernels.
  size_t most_kernels = 4096;
  LogFunction log;  // Must not call the dispatcher.
};

}  // namespace hone

#endif  // HONE_RUNTIME_DISPATCH_OPTIONS_H_
