#ifndef HONE_TUNER_VERIFY_COMPARISON_H_
#define HONE_TUNER_VERIFY_COMPARISON_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hone/problem/problem.h"

// Judges outputs on the host.

namespace hone {

using Bytes = std::span<const std::byte>;

// What an output holds before a launch: a NaN in every float type, and a rare integer.
inline constexpr uint32_t kPoison = 0x7FF57FF5;

// An element passes if |actual - expected| <= absolute + relative * |expected|. NaN passes only
// for NaN, and an infinity only for itself.
struct Bounds {
  double relative = 0;
  double absolute = 0;
};

// The argument's tolerance, with what it leaves open taken from the type and the data.
Bounds BoundsFor(const Argument& output, Bytes expected);

struct Mismatch {
  size_t first = 0;
  size_t count = 0;
};
std::optional<Mismatch> FindMismatch(ElementType type, Bytes actual, Bytes expected, Bounds bounds);

// Such as "y[5] is 1.5, but should be 2.5 (3 of 8 elements differ)".
std::string DescribeMismatch(const Argument& output, Bytes actual, Bytes expected,
                             Mismatch mismatch);

// Whether each element still has the bits of a buffer filled with `pattern`. Empty if none has.
std::vector<bool> FindPattern(ElementType type, Bytes elements, uint32_t pattern);

// Where kPoison would pass for the expected value, an unwritten element would go unseen. If there
// is such a place, returns contents for the whole buffer that pass nowhere.
std::optional<std::vector<std::byte>> SpecialPoison(ElementType type, Bytes expected,
                                                    Bounds bounds);

// Whether there are elements, and all are NaN.
bool AllNan(ElementType type, Bytes elements);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_COMPARISON_H_
