#ifndef HONE_PROBLEM_OUTLINE_OPENCL_ARGUMENTS_H_
#define HONE_PROBLEM_OUTLINE_OPENCL_ARGUMENTS_H_

#include "absl/status/status.h"
#include "hone/problem/outline/kernel_code.h"
#include "hone/problem/outline/kernel_outline.h"

namespace hone {

// Fills the outline's `arguments` from an OpenCL kernel's parameters.
absl::Status ReadOpenClArguments(const KernelCode& code, KernelOutline& outline);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_OPENCL_ARGUMENTS_H_
