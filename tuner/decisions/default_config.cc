#include "hone/tuner/decisions/default_config.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "hone/space/space.h"
#include "hone/strategies/tuning_strategy.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

absl::StatusOr<Bindings> FirstValid(const SearchSpace& definition, const Bindings& constants,
                                    const Bindings& pins) {
  HONE_ASSIGN_OR_RETURN(const Space space,
                        Space::Create(definition, {constants, PlanFilter(pins)}));
  if (const std::optional<std::string> why = space.WhyEmpty()) {
    return absl::InvalidArgumentError(*why);
  }
  if (space.size()) return space.Bind(space[0]);
  // A space that cannot be listed has no first, but the same seed always gives the same one.
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<Strategy> sampler, CreateStrategy(Random(), {space}));
  const std::vector<Config> sample = sampler->Ask(1);
  if (sample.empty()) return absl::InvalidArgumentError("no valid configuration could be found");
  return space.Bind(sample.front());
}

}  // namespace

SearchSpace Unconditional(const Problem& problem, const Bindings& constants,
                          const Bindings& config) {
  SearchSpace space = problem.space;
  std::erase_if(space.constraints, [&](const Expression& constraint) {
    return std::ranges::any_of(constraint.names(),
                               [&](const std::string& name) { return constants.contains(name); });
  });
  for (Parameter& parameter : space.parameters) {
    const auto value = config.find(parameter.name);
    if (parameter.values.names().empty() || value == config.end()) continue;
    parameter.values = Expression::Literal(Value::List{value->second});
  }
  return space;
}

absl::StatusOr<std::optional<Bindings>> DeclaredDefault(const Problem& problem,
                                                        const Bindings& constants) {
  if (problem.defaults.empty()) return std::nullopt;
  const absl::StatusOr<Bindings> config = FirstValid(problem.space, constants, problem.defaults);
  if (config.ok()) return *config;
  const absl::Status anywhere =
      FirstValid(Unconditional(problem, constants, problem.defaults), constants, problem.defaults)
          .status();
  if (anywhere.ok()) return std::nullopt;
  return At(absl::StrCat(problem.defaults_origin.empty() ? problem.name : problem.defaults_origin,
                         ": the defaults are not a valid configuration"),
            anywhere);
}

absl::StatusOr<Bindings> DefaultConfig(const Problem& problem, const Bindings& constants) {
  HONE_ASSIGN_OR_RETURN(const std::optional<Bindings> declared,
                        DeclaredDefault(problem, constants));
  if (declared) return *declared;
  return FirstValid(problem.space, constants, {});
}

}  // namespace hone
