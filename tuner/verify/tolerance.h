#ifndef HONE_TUNER_VERIFY_TOLERANCE_H_
#define HONE_TUNER_VERIFY_TOLERANCE_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "hone/problem/problem.h"
#include "hone/tuner/verify/elements.h"

namespace hone {

// How far an element may lie from its expected value.
struct Bounds {
  // For a buffer that is updated: an error must be small beside the update too.
  struct Update {
    double absolute = 0;
    double rounding = 0;  // Of the stored value, as a share of it.
  };

  double relative = 0;
  double absolute = 0;
  std::optional<Update> update;
  // Whether the reference's sensitivity may widen them. It never widens a stated tolerance.
  bool may_widen = false;

  double At(double expected, double before) const {
    const double allowed = absolute + relative * std::abs(expected);
    if (!update || !std::isfinite(before)) return allowed;
    return std::min(allowed, update->absolute + relative * std::abs(expected - before) +
                                 update->rounding * std::abs(expected));
  }
};

// What bounds are made from, besides the problem.
struct OutputData {
  Bytes expected;
  Bytes before;                // Empty unless the buffer is updated.
  uint64_t longest_input = 0;  // In elements.
  // Whether the inputs are an audit's, on which rounding can be far worse than on uniform ones.
  bool is_audit = false;
};

// The argument's tolerance, with what it leaves open taken from the type and the data.
Bounds BoundsFor(const Argument& output, const OutputData& data);

// The relative error that right kernels may differ by, where an element of this type is the sum of
// about `terms` numbers. Zero for integers.
double UsualError(ElementType type, double terms);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_TOLERANCE_H_
