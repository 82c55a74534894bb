#ifndef HONE_UTIL_AWAKE_CLOCK_H_
#define HONE_UTIL_AWAKE_CLOCK_H_

#include <chrono>

#include "absl/time/time.h"

namespace hone {

// A clock for timeouts that stands still while this process is suspended, as by SIGSTOP, a frozen
// container or a batch scheduler. No system clock does, so it takes a long gap between two readings
// for a suspension. Whoever waits on it must read it at least every kReadingInterval.
class AwakeClock {
 public:
  static constexpr absl::Duration kReadingInterval = absl::Milliseconds(100);

  // The time since it was made, as a point in time after the epoch.
  absl::Time Now() { return absl::UnixEpoch() + Elapsed(); }

  absl::Duration Elapsed(
      std::chrono::steady_clock::time_point now = std::chrono::steady_clock::now()) {
    const absl::Duration gap = absl::FromChrono(now - last_reading_);
    last_reading_ = now;
    return elapsed_ += gap > kLongestGap ? kCountedOfALongGap : gap;
  }

 private:
  static constexpr absl::Duration kLongestGap = absl::Milliseconds(500);
  // Not zero, so that a timeout still ends in a process that is starved of time.
  static constexpr absl::Duration kCountedOfALongGap = absl::Milliseconds(150);

  std::chrono::steady_clock::time_point last_reading_ = std::chrono::steady_clock::now();
  absl::Duration elapsed_;
};

}  // namespace hone

#endif  // HONE_UTIL_AWAKE_CLOCK_H_
