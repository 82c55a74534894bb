#ifndef HONE_SPACE_ARITHMETIC_H_
#define HONE_SPACE_ARITHMETIC_H_

#include <cstdint>

#include "space/cell.h"
#include "space/syntax_tree.h"

namespace hone {

// Python's operations on numbers. Anything but a number, an overflow of 64 bits and a result that
// is not finite give an error.

// All that Calculate does not do itself.
Cell CalculateUncommon(Op op, Cell a, Cell b);

// Requires IsArithmetic(op). Constraints are mostly sums and products of integers.
inline Cell Calculate(Op op, Cell a, Cell b) {
  if (int64_t result = 0; a.is_integer() && b.is_integer()) {
    const int64_t x = a.as.integer;
    const int64_t y = b.as.integer;
    if ((op == Op::kMultiply && !__builtin_mul_overflow(x, y, &result)) ||
        (op == Op::kAdd && !__builtin_add_overflow(x, y, &result)) ||
        (op == Op::kSubtract && !__builtin_sub_overflow(x, y, &result))) {
      return Cell::Int(result);
    }
  }
  return CalculateUncommon(op, a, b);
}

// A sign, an inversion, or a function of one number.
Cell Calculate(Op op, Cell a);
// Halves go to the even neighbour.
Cell Round(Cell number);
Cell Round(Cell number, Cell digits);
// Rounding to more places than this changes no float.
inline constexpr int kMaxDecimalPlaces = 330;

}  // namespace hone

#endif  // HONE_SPACE_ARITHMETIC_H_
