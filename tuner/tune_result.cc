#include "hone/tuner/tune_result.h"

#include <array>

namespace hone {

std::string_view StopReasonName(StopReason reason) {
  static constexpr std::array<std::string_view, 7> kNames = {
      "exhausted", "max_trials",  "max_time",        "target",
      "converged", "interrupted", "default_in_doubt"};
  return kNames[static_cast<size_t>(reason)];
}

}  // namespace hone
