#ifndef HONE_PROBLEM_VALIDATE_H_
#define HONE_PROBLEM_VALIDATE_H_

#include "absl/status/status.h"
#include "hone/problem/problem.h"

namespace hone {

// Finds what is wrong with a problem on any device, such as an unknown name or a missing length.
absl::Status Validate(const Problem& problem);

}  // namespace hone

#endif  // HONE_PROBLEM_VALIDATE_H_
