#ifndef HONE_PROBLEM_VALIDATE_ARGUMENT_H_
#define HONE_PROBLEM_VALIDATE_ARGUMENT_H_

#include "absl/status/status.h"
#include "hone/problem/problem.h"
#include "hone/problem/validation_scopes.h"

namespace hone::validation {

absl::Status CheckArgument(const Problem& problem, const Argument& argument, const Scopes& scopes);

}  // namespace hone::validation

#endif  // HONE_PROBLEM_VALIDATE_ARGUMENT_H_
