#ifndef HONE_PROBLEM_SOURCE_OVERRIDES_H_
#define HONE_PROBLEM_SOURCE_OVERRIDES_H_

#include <string>

#include "absl/status/status.h"
#include "hone/problem/problem.h"

// These let a launch decide what its sources fix. They change the launch's copy of the code, and
// add to its `defines`, so the launch must be complete otherwise.

namespace hone {

// Makes the launch's `local` replace local_size_x, numthreads and reqd_work_group_size.
absl::Status OverrideWorkgroupSize(LaunchSpec& launch);

// Makes the parameter or define of this name replace the sources' own #define.
absl::Status OverrideMacro(const std::string& name, LaunchSpec& launch);

// Leaves the macro undefined while its parameter or define is false, 0 or empty, for #ifdef.
absl::Status DefineOnlyIfTrue(const std::string& name, LaunchSpec& launch);

}  // namespace hone

#endif  // HONE_PROBLEM_SOURCE_OVERRIDES_H_
