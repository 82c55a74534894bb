#ifndef HONE_TUNER_CALIBRATION_H_
#define HONE_TUNER_CALIBRATION_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/cache/trial.h"
#include "hone/problem/problem.h"
#include "hone/tuner/auto_tuning_config.h"
#include "hone/tuner/executable.h"

namespace hone {

struct CalibratedPlan {
  Value value;  // Of the parameter.
  Trial trial;
  Executable executable;
};

struct Calibration {
  struct Gap {
    Value value;
    std::string reason;
  };

  CalibratedPlan choice;              // The tuner's own, with the parameter free.
  std::vector<CalibratedPlan> plans;  // The best for each value, in the space's order.
  std::vector<Gap> gaps;              // The values for which nothing works.
};

// Searches once with `parameter` free and once with each of its values pinned, and then times all
// the winners side by side. Each search has the limits and the filter of `config`. They share the
// journal, and store no decision.
absl::StatusOr<Calibration> Calibrate(Problem problem, Device& device, std::string_view parameter,
                                      AutoTuningConfig config = {});

}  // namespace hone

#endif  // HONE_TUNER_CALIBRATION_H_
