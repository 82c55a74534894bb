#ifndef HONE_TUNER_DIAGNOSIS_UNUSED_PARAMETERS_H_
#define HONE_TUNER_DIAGNOSIS_UNUSED_PARAMETERS_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hone/cache/trial.h"
#include "hone/keys/api.h"
#include "hone/problem/problem.h"
#include "hone/space/plan_filter.h"

namespace hone {

struct UnusedParameters {
  std::vector<std::string> notes;  // One for each, with the cause and the cure.
  // The problem with one value left for each that is safe to leave out. None if there is no such.
  std::optional<Problem> narrowed;
};

// Finds the parameters that this API's sources override or never read. Such a one is still searched
// if anything else reads it, such as a launch size or a constraint, or if `filter` pins it. So is
// one that has other values among the `earlier` trials, which would otherwise be lost.
UnusedParameters FindUnusedParameters(const Problem& problem, Api api,
                                      const PlanFilter& filter = {},
                                      std::span<const Trial> earlier = {});

}  // namespace hone

#endif  // HONE_TUNER_DIAGNOSIS_UNUSED_PARAMETERS_H_
