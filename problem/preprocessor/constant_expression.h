#ifndef HONE_PROBLEM_PREPROCESSOR_CONSTANT_EXPRESSION_H_
#define HONE_PROBLEM_PREPROCESSOR_CONSTANT_EXPRESSION_H_

#include <cstdint>
#include <optional>

#include "hone/problem/preprocessor/token.h"

namespace hone {

// The value of one of C's integer expressions, as after #if or in an array's size. Empty if it is
// none, has a name in it, or divides by zero.
std::optional<int64_t> EvaluateConstant(TokenSpan tokens);

}  // namespace hone

#endif  // HONE_PROBLEM_PREPROCESSOR_CONSTANT_EXPRESSION_H_
