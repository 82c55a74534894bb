#ifndef HONE_CACHE_DECISION_H_
#define HONE_CACHE_DECISION_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hone/space/value.h"

namespace hone {

struct Choice {
  Bindings config;
  double time_ms = 0;

  friend bool operator==(const Choice&, const Choice&) = default;
};

// What tuning one program on one shape settled.
struct Decision {
  std::string problem;  // Its name, for people.
  Choice winner;
  std::vector<Choice> runners_up;                         // Fastest first.
  std::optional<std::array<uint32_t, 3>> workgroup_size;  // The winner's.

  friend bool operator==(const Decision&, const Decision&) = default;
};

}  // namespace hone

#endif  // HONE_CACHE_DECISION_H_
