#ifndef HONE_TUNER_MEASURE_YARDSTICK_H_
#define HONE_TUNER_MEASURE_YARDSTICK_H_

#include <memory>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/tuner/measure/stopwatch.h"

namespace hone {

// A chain of dependent instructions, whose time follows the core clock and nothing else.
struct Yardstick {
  static absl::StatusOr<Yardstick> Create(Device& device);

  std::unique_ptr<Kernel> kernel;
  std::unique_ptr<Buffer> result;
  Routine routine;
};

}  // namespace hone

#endif  // HONE_TUNER_MEASURE_YARDSTICK_H_
