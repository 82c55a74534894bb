#ifndef HONE_TUNER_TUNE_RESULT_H_
#define HONE_TUNER_TUNE_RESULT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hone/cache/trial.h"
#include "hone/space/value.h"

namespace hone {

enum class StopReason : uint8_t {
  kExhausted,
  kMaxTrials,
  kMaxTime,
  kTarget,
  kConverged,
  kInterrupted,
  kDefaultInDoubt,  // The default is the reference, and most contradict it. There is no winner.
};

// "exhausted", "max_trials", ...
std::string_view StopReasonName(StopReason reason);

struct TuneResult {
  std::optional<Trial> best;  // None if no configuration worked.
  std::optional<Trial> default_trial;
  std::vector<Trial> runners_up;
  int ties = 0;                           // How many of the first runners-up tie with the winner.
  std::vector<Bindings> verified_shapes;  // Other shapes at which the winner ran, and was right.
  bool covers_bucket = false;       // Whether the result may serve the other shapes of its bucket.
  std::vector<Bindings> finalists;  // All that the winner was timed against, and the winner.
  std::string reference;            // What outputs were compared with, in words.
  std::optional<Bindings> reference_config;  // The configuration, if that is what it was.
  std::vector<Trial> trials;                 // In order, earlier runs' included.
  int64_t measured = 0;                      // How many of them this call ran.
  StopReason stop_reason = StopReason::kExhausted;
  std::vector<std::string> notes;  // What the user should know about the result.
};

}  // namespace hone

#endif  // HONE_TUNER_TUNE_RESULT_H_
