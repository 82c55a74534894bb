#include "hone/problem/validate.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "hone/problem/validate_argument.h"
#include "hone/problem/validation_scopes.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

using validation::CheckFixed;
using validation::Contains;
using validation::Invalid;
using validation::NameList;
using validation::Scopes;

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

absl::Status CheckTensorMap(const Problem& problem, const LaunchSpec& launch,
                            const std::string& name, const TensorMapSpec& map) {
  constexpr size_t kMostAxes = 5;
  const auto refuse = [&](const auto&... cause) {
    return Invalid(launch.origin, "tensor map ", name, ": ", cause...);
  };
  const Argument* buffer = problem.FindArgument(map.buffer);
  if (buffer == nullptr || buffer->image || !buffer->record.fields.empty() ||
      (!buffer->is_input() && !buffer->is_output() && buffer->access != Access::kScratch)) {
    return refuse(map.buffer, " is no buffer of numbers; name one with of = \"NAME\"");
  }
  if (map.size.empty() || map.size.size() > kMostAxes || map.box.size() != map.size.size()) {
    return refuse("size and box need the same number of expressions, from 1 to ", kMostAxes);
  }
  if (!map.strides.empty() && map.strides.size() + 1 != map.size.size()) {
    return refuse("strides needs one expression for each axis but the first");
  }
  if (launch.arguments ? Contains(*launch.arguments, name) : name == map.buffer) {
    return absl::OkStatus();
  }
  return refuse("the launch never passes it; list it in the launch's arguments");
}

absl::Status CheckCudaParts(const Problem& problem, const LaunchSpec& launch) {
  if (launch.cluster.empty() && !launch.cooperative && launch.tensor_maps.empty()) {
    return absl::OkStatus();
  }
  if (launch.sources.size() != launch.sources.count(Api::kCuda)) {
    return Invalid(launch.origin,
                   "only CUDA has cluster, cooperative and tensor_maps; give the other APIs' "
                   "sources a problem file of their own");
  }
  if (launch.cluster.size() > 3) return Invalid(launch.origin, "a cluster has up to three sizes");
  HONE_RETURN_IF_ERROR(
      CheckCount(launch.origin, "tensor maps", launch.tensor_maps.size(), kMaxArguments));
  for (const auto& [name, map] : launch.tensor_maps) {
    HONE_RETURN_IF_ERROR(CheckTensorMap(problem, launch, name, map));
  }
  return absl::OkStatus();
}

absl::Status CheckLaunch(const Problem& problem, const LaunchSpec& launch,
                         const NameList& arguments, const NameList& known, const Scopes& scopes) {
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
  }
  HONE_RETURN_IF_ERROR(CheckCudaParts(problem, launch));
  for (const Expression* size : launch.Sizes())
    HONE_RETURN_IF_ERROR(CheckFixed(*size, known, scopes));
  if (launch.when) HONE_RETURN_IF_ERROR(CheckFixed(*launch.when, known, scopes));
  for (const auto& [name, value] : launch.defines) {
    HONE_RETURN_IF_ERROR(CheckFixed(value, known, scopes));
  }
  for (const std::string& name : launch.arguments.value_or(NameList())) {
    if (!Contains(arguments, name) && !launch.tensor_maps.contains(name)) {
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

  NameList seen;
  NameList arguments;  // What a launch may name.
  for (const Argument& argument : problem.arguments) {
    if (Contains(seen, argument.name)) {
      return Invalid(argument.origin, "a second argument is named ", argument.name);
    }
    seen.push_back(argument.name);
    HONE_RETURN_IF_ERROR(validation::CheckArgument(problem, argument, scopes));
    if (problem.RecordsOf(argument) == nullptr) arguments.push_back(argument.name);
    const std::string_view whole = WholeName(argument.name);
    if (argument.access == Access::kScalar && !Contains(arguments, whole)) {
      arguments.emplace_back(whole);
    }
  }
  // A problem with no launch is a space alone, which can be counted.
  if (problem.launches.empty()) return absl::OkStatus();
  for (const LaunchSpec& launch : problem.launches) {
    HONE_RETURN_IF_ERROR(CheckLaunch(problem, launch, arguments, scopes.all, scopes));
  }
  for (const LaunchSpec& launch : problem.reference) {
    HONE_RETURN_IF_ERROR(CheckLaunch(problem, launch, arguments, scopes.constants, scopes));
  }
  if (!problem.launches.front().timed ||
      !std::ranges::is_partitioned(problem.launches, &LaunchSpec::timed)) {
    return Invalid(problem.launches.front().origin,
                   "a launch with timed = false must follow all the timed ones, and one at least");
  }
  if (problem.Apis().empty()) {
    return Invalid(problem.launches.front().origin,
                   "no API has a source for every launch and reference");
  }
  return CheckOutputs(problem);
}

}  // namespace hone
