#ifndef HONE_BACKENDS_POLLING_H_
#define HONE_BACKENDS_POLLING_H_

#include <algorithm>

#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace hone {

// Sleeps before a GPU is asked again whether its work has ended. For the first few milliseconds it
// does not, since the system would not honour a sleep that is short beside the work.
inline void PauseBeforePolling(absl::Duration elapsed, absl::Duration timeout) {
  if (elapsed <= absl::Milliseconds(3)) return;
  absl::SleepFor(std::min({elapsed / 50, absl::Milliseconds(20), timeout - elapsed}));
}

}  // namespace hone

#endif  // HONE_BACKENDS_POLLING_H_
