#ifndef HONE_TUNER_CLUSTER_LINK_H_
#define HONE_TUNER_CLUSTER_LINK_H_

#include <algorithm>
#include <optional>
#include <string>

#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace hone {

// One end of a line that delivers whole messages in order. It never waits for the other end, and
// one thread uses it at a time.
class Link {
 public:
  virtual ~Link() = default;

  // What to call the other end, such as "rank 3".
  virtual std::string name() const = 0;
  virtual void Send(std::string message) = 0;
  virtual std::optional<std::string> Receive() = 0;
};

// Paces a loop that polls links: quick after an event, and cheap when nothing happens.
class Backoff {
 public:
  absl::Duration Next() { return pause_ = std::min(2 * pause_, absl::Milliseconds(2)); }
  void Sleep() { absl::SleepFor(Next()); }

 private:
  absl::Duration pause_ = absl::Microseconds(50);
};

}  // namespace hone

#endif  // HONE_TUNER_CLUSTER_LINK_H_
