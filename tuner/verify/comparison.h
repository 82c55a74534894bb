#ifndef HONE_TUNER_VERIFY_COMPARISON_H_
#define HONE_TUNER_VERIFY_COMPARISON_H_

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "hone/problem/problem.h"
#include "hone/tuner/verify/elements.h"
#include "hone/tuner/verify/tolerance.h"

namespace hone {

// What one output must hold after a launch. NaN passes only for NaN, and an infinity only for
// itself.
struct Expectation {
  const Argument* output = nullptr;
  Bytes expected;
  Bytes before;  // Empty unless the buffer is updated.
  Bounds bounds;
  // Added to each element's bound. Empty until the reference's sensitivity has been measured.
  std::span<const float> slack;

  template <typename T>
  double AllowedAt(size_t index) const {
    return bounds.At(NumberAt<T>(expected, index), bounds.update ? NumberAt<T>(before, index) : 0) +
           (slack.empty() ? 0 : slack[index]);
  }

  // Infinite where no tolerance would let `actual` pass.
  template <typename T>
  double ErrorAt(size_t index, T actual) const {
    const T wanted = ElementAt<T>(expected, index);
    if (actual == wanted) return 0;
    if constexpr (std::is_integral_v<T>) {
      // Not in doubles, which cannot tell large neighbours apart.
      return static_cast<double>(static_cast<uint64_t>(std::max(actual, wanted)) -
                                 static_cast<uint64_t>(std::min(actual, wanted)));
    } else {
      const auto got = static_cast<double>(actual);
      const double error = std::abs(got - static_cast<double>(wanted));
      if (!std::isnan(error)) return error;
      return std::isnan(got) && std::isnan(static_cast<double>(wanted)) ? 0 : INFINITY;
    }
  }

  template <typename T>
  bool Passes(size_t index, T actual) const {
    const double error = ErrorAt(index, actual);
    return error == 0 || (error != INFINITY && error <= AllowedAt<T>(index));
  }
};

struct Mismatch {
  size_t first = 0;
  size_t count = 0;
  size_t worst = 0;  // The element whose error is the largest multiple of its bound.
  double worst_error = 0;
  double worst_allowed = 0;
};

std::optional<Mismatch> FindMismatch(const Expectation& expectation, Bytes actual);

// Such as "y[5] is 1.5, but should be 2.5 (3 of 8 elements differ; the worst error is 2 at y[7],
// where the tolerance is 0.001)".
std::string DescribeMismatch(const Expectation& expectation, Bytes actual,
                             const Mismatch& mismatch);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_COMPARISON_H_
