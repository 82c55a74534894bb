#ifndef HONE_PROBLEM_SMALL_FLOAT_H_
#define HONE_PROBLEM_SMALL_FLOAT_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace hone {

// A float that C++ has no type for, with a sign, an exponent and a mantissa as IEEE 754 has them.
// Without infinities, the largest exponent holds numbers too, and only all ones is NaN.
template <int kExponentBits, int kMantissaBits, bool kHasInfinity>
class SmallFloat {
 public:
  using Bits = std::conditional_t<(kExponentBits + kMantissaBits < 8), uint8_t, uint16_t>;

  SmallFloat() = default;
  // Rounds to nearest, and ties to even. What is too large becomes infinite, or else NaN.
  explicit SmallFloat(double value) : bits(static_cast<Bits>(Encode(std::abs(value)))) {
    if (std::signbit(value)) bits |= kSign;
  }

  operator double() const {
    const double magnitude = Decode(bits & kNan);
    return (bits & kSign) != 0 ? -magnitude : magnitude;
  }

  Bits bits;  // Public, so that memcpy may set them.

 private:
  static constexpr int kSign = 1 << (kExponentBits + kMantissaBits);
  static constexpr int kNan = kSign - 1;
  static constexpr int kOne = 1 << kMantissaBits;  // The mantissa's hidden bit.
  static constexpr int kOverflow = kHasInfinity ? kSign - kOne : kNan;
  static constexpr int kLowestExponent = 2 - (1 << (kExponentBits - 1));

  static int Encode(double magnitude) {
    if (!std::isfinite(magnitude)) return std::isnan(magnitude) ? kNan : kOverflow;
    const int exponent = std::max(std::ilogb(magnitude), kLowestExponent);
    // A mantissa that rounds up to 2 carries into the exponent.
    const auto mantissa =
        static_cast<int>(std::rint(std::ldexp(magnitude, kMantissaBits - exponent)));
    return std::min(((exponent - kLowestExponent) * kOne) + mantissa, kOverflow);
  }

  static double Decode(int code) {
    if (code >= kOverflow) return kHasInfinity && code == kOverflow ? INFINITY : NAN;
    const int steps = std::max((code / kOne) - 1, 0);
    return std::ldexp(code - (steps * kOne), kLowestExponent + steps - kMantissaBits);
  }
};

using Bfloat16 = SmallFloat<8, 7, true>;
using Float8E4M3 = SmallFloat<4, 3, false>;
using Float8E5M2 = SmallFloat<5, 2, true>;

}  // namespace hone

#endif  // HONE_PROBLEM_SMALL_FLOAT_H_
