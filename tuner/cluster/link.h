#ifndef HONE_TUNER_CLUSTER_LINK_H_
#define HONE_TUNER_CLUSTER_LINK_H_

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace hone {

// One end of a connection that delivers whole messages in order. It never waits for the other end,
// and one thread uses it at a time.
class Link {
 public:
  virtual ~Link() = default;

  // What to call the other end, such as "rank 3".
  virtual std::string name() const = 0;
  virtual void Send(std::string message) = 0;
  virtual std::optional<std::string> Receive() = 0;
};

// The pauses of a loop that polls links: short after an event, and longer when nothing happens.
class Backoff {
 public:
  absl::Duration Next() { return pause_ = std::min(2 * pause_, absl::Milliseconds(2)); }
  void Sleep() { absl::SleepFor(Next()); }

 private:
  absl::Duration pause_ = absl::Microseconds(50);
};

inline std::string AwaitMessage(Link& link) {
  for (Backoff backoff;; backoff.Sleep()) {
    if (std::optional<std::string> message = link.Receive()) return *std::move(message);
  }
}

}  // namespace hone

#endif  // HONE_TUNER_CLUSTER_LINK_H_
