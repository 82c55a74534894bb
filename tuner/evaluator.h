#ifndef HONE_TUNER_EVALUATOR_H_
#define HONE_TUNER_EVALUATOR_H_

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/cache/trial.h"
#include "hone/space/value.h"
#include "hone/tuner/workload.h"

namespace hone {

inline constexpr double kNoTimeToBeat = std::numeric_limits<double>::infinity();

struct Request {
  enum class Kind : uint8_t {
    kMeasure,  // Verify one configuration and time it.
    kVerify,   // Only verify one or more. Each gets its own status.
    kCompile,  // Only compile one, so that a later request finds it in a cache.
    kCompare,  // Time several that are verified, interleaved on a quiet device.
    kControl,  // Compile and run a trivial kernel, in place of its one configuration.
  };

  Kind kind = Kind::kMeasure;
  std::vector<Bindings> configs;
  // Requests that share this pointer share buffers on the device. Null for a recording.
  std::shared_ptr<const Workload> workload;
  double time_to_beat_ms = kNoTimeToBeat;
  // Whether sampling may stop once it is clearly slower than that, or than any trial since.
  bool may_lose = true;
  // Later requests may compile meanwhile, but none runs until the caller has had this one's answer
  // and calls Next again. So the caller can cancel them if, say, their reference has failed.
  bool leads = false;
  double compare_seconds = 1;  // How long kCompare may sample for, if the times are close.
  // For how long kVerify launches each configuration again, and compares each launch.
  absl::Duration repeat_for;
  // Whether the kernels are edited to delay some threads: see verify/stagger.h.
  bool staggers = false;
  // Comes back in the answer. The caller chooses it, and keeps it unique among those in flight.
  uint64_t id = 0;
};

struct Answer {
  uint64_t id = 0;            // The request's.
  std::vector<Trial> trials;  // One for each of its configurations, in order.
};

// The same failure for each of the request's configurations.
inline std::vector<Trial> FailAll(const Request& request, const Trial& failure) {
  std::vector<Trial> trials(request.configs.size(), failure);
  for (size_t index = 0; index < trials.size(); ++index)
    trials[index].config = request.configs[index];
  return trials;
}

// Turns configurations into trials: in this process, in worker processes, or from a recording.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  // How many requests are worth having in flight now. At least 1; it can change in Next.
  virtual int capacity() const = 0;

  virtual absl::Status Submit(Request request) = 0;

  // Waits for one request to end. Returns no answer at the deadline, or when the capacity has
  // grown. An error means that requests on this workload cannot be served, and leaves nothing in
  // flight.
  virtual absl::StatusOr<std::optional<Answer>> Next(absl::Time deadline) = 0;

  // Forgets all requests in flight.
  virtual void Cancel() = 0;
};

}  // namespace hone

#endif  // HONE_TUNER_EVALUATOR_H_
