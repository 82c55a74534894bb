#ifndef HONE_BACKENDS_DEVICE_HEALTH_H_
#define HONE_BACKENDS_DEVICE_HEALTH_H_

#include <atomic>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

namespace hone {

// Remembers that a device hung or was lost. Thread-safe.
class DeviceHealth {
 public:
  // Passes on the result of work on the device.
  absl::Status Note(absl::Status status) {
    if (absl::IsAborted(status)) lost_ = true;
    if (absl::IsDeadlineExceeded(status)) hung_ = true;
    return status;
  }

  absl::Status Check() const {
    if (hung_) return absl::AbortedError("the device is unusable since earlier work did not end");
    return lost_ ? absl::AbortedError("the device was lost earlier") : absl::OkStatus();
  }

  // Releasing what endless work still uses blocks or crashes, so owners leak it instead.
  bool hung() const { return hung_; }

 private:
  std::atomic<bool> lost_ = false;
  std::atomic<bool> hung_ = false;
};

inline absl::Status TimedOut(absl::Duration timeout) {
  return absl::DeadlineExceededError(
      absl::StrCat("the device did not finish within ", absl::FormatDuration(timeout)));
}

}  // namespace hone

#endif  // HONE_BACKENDS_DEVICE_HEALTH_H_
