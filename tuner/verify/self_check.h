#ifndef HONE_TUNER_VERIFY_SELF_CHECK_H_
#define HONE_TUNER_VERIFY_SELF_CHECK_H_

#include <optional>
#include <span>
#include <string>

#include "hone/tuner/verify/comparison.h"

namespace hone {

// Tests the comparison itself, against outputs that it must refuse.

// A wrong output that the comparison would accept.
struct BlindSpot {
  std::string reason;  // Names the buffer.
  // Whether a kernel that does nothing of use would pass, and not just one that does too little.
  bool is_total = false;
};

// Tries the buffers as they were before the launch, zeros, an update that stops early, and values
// that are a few percent off. `has_inputs` is false for a kernel that only fills its outputs.
std::optional<BlindSpot> FindBlindSpot(std::span<const Expectation> outputs, bool has_inputs);

// Whether nine elements in ten, or more, are NaN or have overflowed.
bool IsMostlyNotFinite(ElementType type, Bytes elements);
// Whether any is. Minus infinity is the usual mask, and counts as a number in both.
bool IsAnyNotFinite(ElementType type, Bytes elements);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_SELF_CHECK_H_
