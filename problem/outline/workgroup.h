#ifndef HONE_PROBLEM_OUTLINE_WORKGROUP_H_
#define HONE_PROBLEM_OUTLINE_WORKGROUP_H_

#include "hone/keys/api.h"
#include "hone/problem/outline/kernel_code.h"
#include "hone/problem/outline/kernel_outline.h"

namespace hone {

// Fills the outline's `local`, `axes`, `most_threads` and `can_override_local`, once it has its
// knobs. A shader's axis that no knob decides is left empty, for reflection.
void ReadWorkgroup(const KernelCode& code, Api api, KernelOutline& outline);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_WORKGROUP_H_
