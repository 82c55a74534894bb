#ifndef HONE_TUNER_INPUT_PATTERN_H_
#define HONE_TUNER_INPUT_PATTERN_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "hone/problem/problem.h"
#include "hone/space/value.h"

namespace hone {

// Which values a problem's random inputs get. The search uses the plain ones. The others expose
// faults that uniform values hide, and never leave a range that the problem states.
struct InputPattern {
  enum class Kind : uint8_t {
    kPlain,
    kSmallState,  // Plain, but buffers that are updated start near zero, so that updates show.
    kStretched,   // Reaches slightly past the default range, at both ends.
    kSigned,
    kNegative,  // The lower half of the negative values or, if there are none, of all.
    kWide,      // Magnitudes from five powers of ten.
    kSpikes,    // A few large values among zeros, at the first and last elements too.
  };

  Kind kind = Kind::kPlain;
  int round = 0;  // Moves the spikes.
  // Whether an input that states no range may get values outside the default, [0, 1).
  bool leaves_default_range = false;

  friend bool operator==(const InputPattern&, const InputPattern&) = default;
};

// Such as "signed inputs".
std::string Describe(const InputPattern& pattern);

// Whether patterns change this argument. Given data stays as it is, and so do integers beside
// other inputs, since they may be indices into those.
bool FollowsPatterns(const Problem& problem, const Argument& argument);

// Fills an input that has no `data`. Every process gets the same bytes.
absl::Status FillInput(const Problem& problem, const Argument& input, const Bindings& constants,
                       const InputPattern& pattern, std::span<std::byte> to);

}  // namespace hone

#endif  // HONE_TUNER_INPUT_PATTERN_H_
