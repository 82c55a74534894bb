#ifndef HONE_CACHE_DECISION_H_
#define HONE_CACHE_DECISION_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hone/cache/specialization_ids.h"
#include "hone/space/value.h"

namespace hone {

struct Choice {
  Bindings config;
  double time_ms = 0;
  std::vector<SpecializationIds> specialization_ids;

  friend bool operator==(const Choice&, const Choice&) = default;
};

// What a decision rests on, besides the criteria of its variant.
struct Evidence {
  // Whether the search came to its end, and the winner is still the one that it found. If not,
  // the choices serve until the search has gone on.
  bool finished = false;
  std::string stop_reason;
  int trials = 0;
  std::string reference;                  // What outputs were compared with, in words.
  Bindings shape;                         // Where the choices were timed.
  std::vector<Bindings> verified_shapes;  // Where else the winner was found right.

  friend bool operator==(const Evidence&, const Evidence&) = default;
};

// What tuning one program on one shape settled.
struct Decision {
  std::string problem;  // Its name, for people.
  Choice winner;
  std::vector<Choice> runners_up;                         // Fastest first.
  std::optional<std::array<uint32_t, 3>> workgroup_size;  // The winner's.
  std::optional<Evidence> evidence;                       // Files of format 1 have none.
  std::string variant;  // Variant::Id. Empty if the criteria are not known.

  // The winner, then the runners-up.
  std::vector<Choice> Choices() const {
    std::vector<Choice> choices = runners_up;
    choices.insert(choices.begin(), winner);
    return choices;
  }

  friend bool operator==(const Decision&, const Decision&) = default;
};

}  // namespace hone

#endif  // HONE_CACHE_DECISION_H_
