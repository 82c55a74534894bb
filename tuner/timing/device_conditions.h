#ifndef HONE_TUNER_TIMING_DEVICE_CONDITIONS_H_
#define HONE_TUNER_TIMING_DEVICE_CONDITIONS_H_

#include <optional>

namespace hone {

// What earlier timings have shown about a device. Each timing takes this and hands it on.
struct DeviceConditions {
  // How long the clock probe took once the clock had settled. None before the first warm-up.
  std::optional<double> probe_ms;
  // The most time that other work has lately added to one sample.
  double interference_ms = 0;
};

}  // namespace hone

#endif  // HONE_TUNER_TIMING_DEVICE_CONDITIONS_H_
