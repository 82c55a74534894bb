#include "hone/tuner/profiler/reference_choice.h"

#include "absl/strings/str_cat.h"
#include "hone/space/space.h"
#include "hone/tuner/decisions/default_config.h"

namespace hone {
namespace {

// The default with these values in place of its own or, if that is not valid, the first
// configuration that has them.
Bindings WithVariant(const Problem& problem, const Bindings& constants, Bindings config,
                     const Bindings& variant) {
  for (const auto& [name, value] : variant) config[name] = value;
  if (variant.empty() || CheckConfig(problem.space, constants, config).ok()) return config;
  return DefaultConfig({.space = problem.space, .defaults = variant}, constants).value_or(config);
}

}  // namespace

ReferenceChoice ChooseReference(const Problem& problem, Api api, const Bindings& constants,
                                const Workload& workload, const Bindings& candidate) {
  ReferenceChoice choice;
  for (const std::string& name : problem.changes_result) choice.variant[name] = candidate.at(name);
  if (!problem.reference.empty()) {
    choice.lower = [&, api, variant = choice.variant] {
      return LowerReference(problem, api, constants, variant);
    };
    choice.description = absl::StrCat(problem.reference.front().origin, ": the reference");
  } else if (workload.reference_config) {
    choice.config = WithVariant(problem, constants, *workload.reference_config, choice.variant);
    choice.lower = [&, api, config = *choice.config] {
      return Lower(problem, api, constants, config);
    };
    choice.description = absl::StrCat("the reference, ", ToString(*choice.config), ",");
  }
  return choice;
}

}  // namespace hone
