#ifndef HONE_PROBLEM_OUTLINE_STARTER_ARGUMENTS_H_
#define HONE_PROBLEM_OUTLINE_STARTER_ARGUMENTS_H_

#include <string>

#include "hone/problem/outline/kernel_outline.h"

namespace hone {

// A problem file's list of arguments, one to a line. Sizes are guessed as if the kernel worked on a
// cube with the side `n`, and as many axes as its workgroup has.
std::string StarterArguments(const KernelOutline& outline);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_STARTER_ARGUMENTS_H_
