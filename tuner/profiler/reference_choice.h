#ifndef HONE_TUNER_PROFILER_REFERENCE_CHOICE_H_
#define HONE_TUNER_PROFILER_REFERENCE_CHOICE_H_

#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem.h"
#include "hone/tuner/workload.h"

namespace hone {

// The kernel that one candidate's outputs are compared with.
struct ReferenceChoice {
  // The candidate's values of the parameters that change the result. Usually there are none.
  Bindings variant;
  std::optional<Bindings> config;               // None where the problem has reference launches.
  std::function<absl::StatusOr<Plan>()> lower;  // Empty if there is no such kernel.
  std::string description;                      // For the start of an error.
};

// `problem` and `constants` must outlive the choice.
ReferenceChoice ChooseReference(const Problem& problem, Api api, const Bindings& constants,
                                const Workload& workload, const Bindings& candidate);

}  // namespace hone

#endif  // HONE_TUNER_PROFILER_REFERENCE_CHOICE_H_
