#ifndef HONE_TUNER_VERIFY_STAGGER_H_
#define HONE_TUNER_VERIFY_STAGGER_H_

#include <cstdint>

#include "hone/backends/kernel_source.h"
#include "hone/keys/api.h"
#include "hone/problem/plan.h"

namespace hone {

// A GPU's subgroups run nearly in step, so a missing barrier often does no harm until the day that
// one is late. These make them late on purpose.

// Whether a launch has shared memory, several subgroups in a workgroup, and a source to edit.
bool CanStagger(const Plan& plan, Api api, uint64_t subgroup_size);

// The source with a pause at the start of the kernel and after each barrier, if it is such a
// launch's. The pauses differ from one subgroup to the next. A kernel that is right computes the
// same.
KernelSource Staggered(KernelSource source, Api api, uint64_t subgroup_size);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_STAGGER_H_
