#include "hone/problem/validate.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

using NameList = std::vector<std::string>;

template <typename... Parts>
absl::Status Invalid(std::string_view origin, const Parts&... parts) {
  return At(origin, absl::InvalidArgumentError(absl::StrCat(parts...)));
}

bool Contains(const NameList& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

absl::Status CheckCount(std::string_view origin, std::string_view what, size_t count, size_t most) {
  if (count <= most) return absl::OkStatus();
  return Invalid(origin, "more ", what, " than the limit of ", most);
}

absl::Status CheckCounts(const Problem& problem) {
  const std::string& name = problem.name;
  absl::Status status = CheckCount(name, "shape values", problem.shape.size(), kMaxShapeValues);
  status.Update(CheckCount(name, "parameters", problem.space.parameters.size(), kMaxParameters));
  status.Update(CheckCount(name, "constraints", problem.space.constraints.size(), kMaxConstraints));
  status.Update(CheckCount(name, "arguments", problem.arguments.size(), kMaxArguments));
  status.Update(CheckCount(name, "launches", problem.launches.size(), kMaxLaunches));
  status.Update(CheckCount(name, "references", problem.reference.size(), kMaxLaunches));
  return status;
}

// The names that expressions may read.
struct Scopes {
  NameList constants;
  NameList parameters;
  NameList all;
};

// For what must be the same in every configuration, or outputs could not be compared.
absl::Status CheckFixed(const Expression& expression, const NameList& known, const Scopes& scopes) {
  for (const std::string& name : expression.names()) {
    if (Contains(scopes.parameters, name) && !Contains(known, name)) {
      return expression.Error(absl::StrCat("this must be the same in every configuration, so it ",
                                           "cannot depend on the parameter ", name));
    }
  }
  return expression.Check(known);
}

absl::Status CheckContents(const Argument& argument, const Scopes& scopes) {
  const auto invalid = [&](std::string_view cause) {
    return Invalid(argument.origin, "argument ", argument.name, ": ", cause);
  };
  const int sources =
      (argument.value ? 1 : 0) + (argument.data ? 1 : 0) + (argument.random ? 1 : 0);
  if (sources > 1) return invalid("give only one of value, file and random");
  if (sources > 0 && !argument.is_input()) {
    return invalid("only an input has initial contents; use access = \"read_write\"");
  }
  if (argument.random) {
    const auto [low, high] = *argument.random;
    std::array<char, sizeof(double)> element;
    if (!std::isfinite(high - low) || low >= high ||
        !StoreElement(argument.type, low, element.data()).ok() ||
        !StoreElement(argument.type, IsFloat(argument.type) ? high : high - 1, element.data())
             .ok()) {
      return invalid("random must be [low, high], with low < high and both within the type");
    }
  }
  if (!argument.value) return absl::OkStatus();
  NameList known = scopes.constants;
  known.emplace_back("i");
  return CheckFixed(*argument.value, known, scopes);
}

absl::Status CheckArgument(const Argument& argument, const Scopes& scopes) {
  const auto invalid = [&](std::string_view cause) {
    return Invalid(argument.origin, "argument ", argument.name, ": ", cause);
  };
  const auto& [relative, absolute] = argument.tolerance;
  if (!argument.is_output() && (argument.expected || relative || absolute)) {
    return invalid("only an output is compared; use access = \"write\" or \"read_write\"");
  }
  for (const double tolerance : {relative.value_or(0), absolute.value_or(0)}) {
    if (!std::isfinite(tolerance) || tolerance < 0) return invalid("a tolerance must be 0 or more");
  }
  if (argument.access == Access::kScalar) {
    if (argument.length || argument.data || argument.random) {
      return invalid("a buffer needs an access: read, write, read_write, scratch or local");
    }
    if (!argument.value) return invalid("give a value for a scalar, or a length for a buffer");
    return argument.value->Check(scopes.all);
  }
  if (!argument.length) return invalid("a buffer needs a length");
  HONE_RETURN_IF_ERROR(argument.is_input() || argument.is_output()
                           ? CheckFixed(*argument.length, scopes.constants, scopes)
                           : argument.length->Check(scopes.all));
  return CheckContents(argument, scopes);
}

absl::Status CheckLaunch(const LaunchSpec& launch, const NameList& arguments, const NameList& known,
                         const Scopes& scopes) {
  if (launch.sources.empty()) return Invalid(launch.origin, "a launch needs a source");
  HONE_RETURN_IF_ERROR(CheckCount(launch.origin, "defines", launch.defines.size(), kMaxDefines));
  if (launch.arguments) {
    HONE_RETURN_IF_ERROR(
        CheckCount(launch.origin, "arguments", launch.arguments->size(), kMaxArguments));
  }
  for (const auto& [api, source] : launch.sources) {
    if (!TraitsOf(api).needs_entry || !launch.entry.empty()) continue;
    return Invalid(launch.origin, "a launch for ", TraitsOf(api).title,
                   " needs an entry: the kernel's name");
  }
  for (const auto* sizes : {&launch.local, &launch.groups}) {
    if (sizes->empty() || sizes->size() > 3) {
      return Invalid(launch.origin, "local and groups each need one to three expressions");
    }
    for (const Expression& size : *sizes) HONE_RETURN_IF_ERROR(CheckFixed(size, known, scopes));
  }
  for (const auto* expression : {&launch.when, &launch.subgroup_size}) {
    if (*expression) HONE_RETURN_IF_ERROR(CheckFixed(**expression, known, scopes));
  }
  for (const auto& [name, value] : launch.defines) {
    HONE_RETURN_IF_ERROR(CheckFixed(value, known, scopes));
  }
  for (const std::string& name : launch.arguments.value_or(NameList())) {
    if (!Contains(arguments, name)) {
      return Invalid(launch.origin, "unknown argument ", name, Suggestion(name, arguments));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckOutputs(const Problem& problem) {
  const auto outputs = std::ranges::count_if(problem.arguments, &Argument::is_output);
  if (outputs == 0) {
    return Invalid(problem.launches.front().origin,
                   "no argument is an output, so no result could be verified; give one the access "
                   "write or read_write");
  }
  const bool any_expected = std::ranges::any_of(
      problem.arguments, [](const Argument& argument) { return argument.expected != nullptr; });
  for (const Argument& argument : problem.arguments) {
    if (argument.expected && !problem.reference.empty()) {
      return Invalid(argument.origin, "give expected files or a reference kernel, not both");
    }
    if (any_expected && argument.is_output() && !argument.expected) {
      return Invalid(argument.origin, "argument ", argument.name,
                     ": another output has an expected file, so this one needs one too");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckNames(const Problem& problem, const Scopes& scopes) {
  for (const Parameter& parameter : problem.space.parameters) {
    HONE_RETURN_IF_ERROR(CheckFixed(parameter.values, scopes.constants, scopes));
  }
  for (const Expression& constraint : problem.space.constraints) {
    HONE_RETURN_IF_ERROR(constraint.Check(scopes.all));
  }
  for (const auto& [name, value] : problem.defaults) {
    if (!Contains(scopes.parameters, name)) {
      return Invalid(problem.defaults_origin, "default for the unknown parameter ", name,
                     Suggestion(name, scopes.parameters));
    }
  }
  for (const std::string& name : problem.changes_result) {
    if (!Contains(scopes.parameters, name)) {
      return Invalid(problem.name, "changes_result names the unknown parameter ", name,
                     Suggestion(name, scopes.parameters));
    }
  }
  for (const std::string& name : problem.exact) {
    if (!problem.shape.contains(name)) {
      return Invalid(problem.name, "exact names the unknown shape value ", name,
                     Suggestion(name, Names(problem.shape)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Validate(const Problem& problem) {
  HONE_RETURN_IF_ERROR(CheckCounts(problem));
  Scopes scopes = {.constants = Names(Constants(problem.shape, {}))};
  scopes.all = scopes.constants;
  for (const Parameter& parameter : problem.space.parameters) {
    scopes.parameters.push_back(parameter.name);
    scopes.all.push_back(parameter.name);
  }
  HONE_RETURN_IF_ERROR(CheckNames(problem, scopes));

  NameList arguments;
  for (const Argument& argument : problem.arguments) {
    if (Contains(arguments, argument.name)) {
      return Invalid(argument.origin, "a second argument is named ", argument.name);
    }
    arguments.push_back(argument.name);
    HONE_RETURN_IF_ERROR(CheckArgument(argument, scopes));
  }
  // A problem with no launch is a space alone, which can be counted.
  if (problem.launches.empty()) return absl::OkStatus();
  for (const LaunchSpec& launch : problem.launches) {
    HONE_RETURN_IF_ERROR(CheckLaunch(launch, arguments, scopes.all, scopes));
  }
  for (const LaunchSpec& launch : problem.reference) {
    HONE_RETURN_IF_ERROR(CheckLaunch(launch, arguments, scopes.constants, scopes));
  }
  if (problem.Apis().empty()) {
    return Invalid(problem.launches.front().origin,
                   "no API has a source for every launch and reference");
  }
  return CheckOutputs(problem);
}

}  // namespace hone
