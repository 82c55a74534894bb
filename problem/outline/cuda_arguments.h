#ifndef HONE_PROBLEM_OUTLINE_CUDA_ARGUMENTS_H_
#define HONE_PROBLEM_OUTLINE_CUDA_ARGUMENTS_H_

#include <span>

#include "absl/status/status.h"
#include "hone/problem/outline/kernel_code.h"
#include "hone/problem/outline/kernel_outline.h"
#include "hone/problem/outline/kernel_template.h"

namespace hone {

// Fills the outline's `arguments` from a CUDA kernel's parameters, then from the __constant__ and
// __device__ variables that it reads, and last from its dynamic shared memory.
absl::Status ReadCudaArguments(const KernelCode& code, std::span<const TemplateType> template_types,
                               KernelOutline& outline);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_CUDA_ARGUMENTS_H_
