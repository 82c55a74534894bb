#ifndef HONE_PROBLEM_PROBLEM_KEYS_H_
#define HONE_PROBLEM_PROBLEM_KEYS_H_

#include <string>
#include <vector>

#include "hone/keys/program_key.h"
#include "hone/keys/shape_key.h"
#include "hone/problem/problem.h"

namespace hone {

// Covers all that decides a configuration's time. It leaves out the shape, the search space and
// the reference, so that results survive changes to those.
TunerProgramKey ProgramKey(const Problem& problem, Api api);

// Covers what decides whether an output is right: the reference and the tolerances.
std::string ReferenceFingerprint(const Problem& problem, Api api);

ShapeKey ExactKey(const Bindings& shape);
// Whole numbers that are not in Problem::exact go to their bucket.
ShapeKey BucketKey(const Problem& problem, const Bindings& shape);

}  // namespace hone

#endif  // HONE_PROBLEM_PROBLEM_KEYS_H_
