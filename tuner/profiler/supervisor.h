#ifndef HONE_TUNER_PROFILER_SUPERVISOR_H_
#define HONE_TUNER_PROFILER_SUPERVISOR_H_

#include <cstdint>
#include <string>

#include "absl/time/time.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/timing/device_conditions.h"

namespace hone {

// What a request is busy with. It decides who is to blame if that never ends.
enum class Phase : uint8_t {
  kCompiling,
  kPreparing,  // Making buffers, which is no candidate's doing.
  kReference,  // Compiling or running another kernel, for the right outputs.
  kRunning,
  kFinishing,  // The device is free for others.
};

// Permission to use the device.
struct Turn {
  bool cancelled = false;
  double time_to_beat_ms = kNoTimeToBeat;
  DeviceConditions conditions;
};

// Watches over one request, and shares the device among many.
class Supervisor {
 public:
  virtual ~Supervisor() = default;

  virtual void Begin(Phase phase, absl::Duration allowance) = 0;

  // Blocks until the request may launch. An exclusive turn is one in which times can be trusted,
  // and lasts until kFinishing. A request whose `code` has been measured before may be cancelled.
  virtual Turn WaitForTurn(bool exclusive, const std::string& code) = 0;
};

}  // namespace hone

#endif  // HONE_TUNER_PROFILER_SUPERVISOR_H_
