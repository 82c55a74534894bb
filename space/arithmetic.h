#ifndef HONE_SPACE_ARITHMETIC_H_
#define HONE_SPACE_ARITHMETIC_H_

#include "space/cell.h"
#include "space/syntax_tree.h"

namespace hone {

// Python's operations on numbers. Anything but a number, an overflow of 64 bits and a result that
// is not finite give an error.

// Requires IsArithmetic(op).
Cell Calculate(Op op, Cell a, Cell b);
// A sign, an inversion, or a function of one number.
Cell Calculate(Op op, Cell a);
// Halves go to the even neighbour.
Cell Round(Cell number);
Cell Round(Cell number, Cell digits);

}  // namespace hone

#endif  // HONE_SPACE_ARITHMETIC_H_
