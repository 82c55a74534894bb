#ifndef HONE_PROBLEM_OUTLINE_PARAMETER_GUESSES_H_
#define HONE_PROBLEM_OUTLINE_PARAMETER_GUESSES_H_

#include <string>
#include <vector>

#include "hone/problem/outline/kernel_outline.h"
#include "hone/space/value.h"

// Which of a kernel's knobs are worth tuning at first, and over which values.

namespace hone {

// Drops the axes that the kernel has no use for, and gives a knob to each that is open or can be
// overridden. Afterwards `can_override_local` says whether the launch must override the size.
void ChooseWorkgroup(KernelOutline& outline);

// The workgroup's sizes other than 1, each as a factor of a product.
std::vector<std::string> WorkgroupFactors(const KernelOutline& outline);

// Whether it must be a parameter, since it has no value otherwise or sets the workgroup's size.
bool IsNeeded(const KernelOutline::Knob& knob, const KernelOutline& outline);

// Whether it probably changes the speed, and not the result.
bool IsLikely(const KernelOutline::Knob& knob);

// In rising order, and with the knob's own value among them.
Value::List LikelyValues(const KernelOutline::Knob& knob, const KernelOutline& outline);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_PARAMETER_GUESSES_H_
