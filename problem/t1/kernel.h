#ifndef HONE_PROBLEM_T1_KERNEL_H_
#define HONE_PROBLEM_T1_KERNEL_H_

#include "hone/problem/problem.h"
#include "hone/problem/t1/field.h"

namespace hone {

// Adds a KernelSpecification's launch, arguments and expected outputs to a problem that has its
// space and its shape.
void ReadT1Kernel(const T1Field& kernel, Problem& problem);

}  // namespace hone

#endif  // HONE_PROBLEM_T1_KERNEL_H_
