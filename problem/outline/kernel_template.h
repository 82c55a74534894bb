#ifndef HONE_PROBLEM_OUTLINE_KERNEL_TEMPLATE_H_
#define HONE_PROBLEM_OUTLINE_KERNEL_TEMPLATE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/problem/outline/kernel_code.h"
#include "hone/problem/outline/kernel_outline.h"
#include "hone/problem/preprocessor/token.h"

namespace hone {

struct TemplateType {
  std::string name;  // The parameter's.
  Tokens type;
};

// If the kernel is a template, adds its arguments to the outline's `entry`, and a knob for each
// that is a number. `given` is the user's list, such as "<float, 64>", and may be short or empty.
absl::StatusOr<std::vector<TemplateType>> InstantiateKernel(const KernelCode& code,
                                                            std::string_view given,
                                                            KernelOutline& outline);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_KERNEL_TEMPLATE_H_
