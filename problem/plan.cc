#include "hone/problem/plan.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/problem/inputs.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr int64_t kMaxDimension = std::numeric_limits<uint32_t>::max();

std::string MacroBody(const Value& value) {
  if (const auto* truth = value.get_if<bool>()) return *truth ? "1" : "0";
  return value.ToString();
}

absl::StatusOr<std::array<uint32_t, 3>> EvaluateSizes(const std::vector<Expression>& sizes,
                                                      const Bindings& variables, int64_t lowest,
                                                      StepCount& count) {
  std::array<uint32_t, 3> dimensions = {1, 1, 1};
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    HONE_ASSIGN_OR_RETURN(dimensions[axis],
                          sizes[axis].EvaluateInteger(variables, lowest, kMaxDimension, &count));
  }
  return dimensions;
}

absl::StatusOr<uint64_t> LowerArgument(const Argument& argument, const Bindings& variables,
                                       StepCount& count) {
  if (argument.access != Access::kScalar) return BufferBytes(argument, variables, &count);
  HONE_ASSIGN_OR_RETURN(const Value value, argument.value->Evaluate(variables, &count));
  uint64_t bits = 0;
  const absl::Status status = StoreElement(argument.type, value, &bits);
  if (!status.ok()) return argument.value->Error(status.message());
  return bits;
}

std::vector<size_t> ArgumentsOf(const LaunchSpec& spec, const Problem& problem, bool is_reference) {
  std::vector<size_t> positions;
  if (spec.arguments) {
    for (const std::string& name : *spec.arguments) {
      positions.push_back(problem.FindArgument(name) - problem.arguments.data());
    }
    return positions;
  }
  for (size_t position = 0; position < problem.arguments.size(); ++position) {
    const Access access = problem.arguments[position].access;
    if (is_reference && (access == Access::kScratch || access == Access::kLocal)) continue;
    positions.push_back(position);
  }
  return positions;
}

absl::StatusOr<PlannedLaunch> LowerLaunch(const LaunchSpec& spec, Api api,
                                          const Bindings& variables, const Bindings& config,
                                          StepCount& count) {
  const auto source = spec.sources.find(api);
  if (source == spec.sources.end()) {
    return At(spec.origin,
              absl::InvalidArgumentError(absl::StrCat("there is no source for ", ApiName(api))));
  }
  PlannedLaunch launch = {.source = source->second, .entry = spec.entry};
  HONE_ASSIGN_OR_RETURN(launch.local, EvaluateSizes(spec.local, variables, 1, count));
  HONE_ASSIGN_OR_RETURN(launch.groups, EvaluateSizes(spec.groups, variables, 0, count));
  if (spec.subgroup_size) {
    HONE_ASSIGN_OR_RETURN(launch.subgroup_size,
                          spec.subgroup_size->EvaluateInteger(variables, 0, kMaxDimension, &count));
  }
  for (const auto& [name, value] : config) launch.definitions[name] = MacroBody(value);
  for (const auto& [name, expression] : spec.defines) {
    HONE_ASSIGN_OR_RETURN(const Value value, expression.Evaluate(variables, &count));
    launch.definitions[name] = MacroBody(value);
  }
  return launch;
}

// Whether the parameter decides something other than the code of the problem's one kernel.
bool MattersElsewhere(const Problem& problem, const std::string& parameter) {
  const auto reads = [&](const std::optional<Expression>& expression) {
    return expression && std::ranges::binary_search(expression->names(), parameter);
  };
  const LaunchSpec& launch = problem.launches.front();
  return problem.launches.size() > 1 || reads(launch.subgroup_size) ||
         std::ranges::any_of(launch.local, reads) || std::ranges::any_of(launch.groups, reads) ||
         std::ranges::any_of(launch.defines,
                             [&](const auto& define) { return reads(define.second); }) ||
         std::ranges::any_of(problem.arguments, reads, &Argument::value) ||
         std::ranges::any_of(problem.arguments, reads, &Argument::length);
}

absl::StatusOr<Plan> LowerAll(const Problem& problem, const std::vector<LaunchSpec>& specs, Api api,
                              const Bindings& constants, const Bindings& config) {
  Bindings variables = config;
  variables.insert(constants.begin(), constants.end());
  Plan plan = {.arguments = std::vector<uint64_t>(problem.arguments.size())};
  StepCount count;
  for (const LaunchSpec& spec : specs) {
    if (spec.when) {
      HONE_ASSIGN_OR_RETURN(const bool wanted, spec.when->EvaluateCondition(variables, &count));
      if (!wanted) continue;
    }
    HONE_ASSIGN_OR_RETURN(PlannedLaunch launch, LowerLaunch(spec, api, variables, config, count));
    if (std::ranges::min(launch.groups) == 0) continue;
    for (const auto& [name, value] : config) {
      if (!MattersElsewhere(problem, name)) launch.kernel_only.push_back(name);
    }
    launch.arguments = ArgumentsOf(spec, problem, &specs == &problem.reference);
    for (const size_t position : launch.arguments) {
      HONE_ASSIGN_OR_RETURN(plan.arguments[position],
                            LowerArgument(problem.arguments[position], variables, count));
    }
    plan.launches.push_back(std::move(launch));
  }
  return plan;
}

Expression Product(const std::vector<Expression>& factors) {
  return absl::StrJoin(factors, " * ", [](std::string* out, const Expression& factor) {
    absl::StrAppend(out, "(", factor.text(), ")");
  });
}

}  // namespace

absl::StatusOr<Plan> Lower(const Problem& problem, Api api, const Bindings& constants,
                           const Bindings& config) {
  return LowerAll(problem, problem.launches, api, constants, config);
}

absl::StatusOr<Plan> LowerReference(const Problem& problem, Api api, const Bindings& constants,
                                    const Bindings& variant) {
  return LowerAll(problem, problem.reference, api, constants, variant);
}

absl::StatusOr<uint64_t> BufferBytes(const Argument& buffer, const Bindings& variables,
                                     StepCount* count) {
  const auto size = static_cast<int64_t>(SizeOf(buffer.type));
  HONE_ASSIGN_OR_RETURN(
      const int64_t length,
      buffer.length->EvaluateInteger(variables, 0, std::numeric_limits<int64_t>::max(), count));
  if (length > kMaxBufferBytes / size) {
    return buffer.length->Error(absl::StrCat(length, " elements of ", TypeName(buffer.type),
                                             " are more than the limit of ", kMaxBufferBytes,
                                             " bytes"));
  }
  return length * size;
}

absl::Status CheckShape(const Problem& problem, const Bindings& constants) {
  const auto is_fixed = [&](const Expression& expression) {
    return std::ranges::all_of(expression.names(),
                               [&](const std::string& name) { return constants.contains(name); });
  };
  StepCount count;
  for (const Argument& argument : problem.arguments) {
    if (!is_fixed(argument.length ? *argument.length : *argument.value)) continue;
    HONE_ASSIGN_OR_RETURN(const uint64_t bytes, LowerArgument(argument, constants, count));
    for (const SharedBytes& data : {argument.data, argument.expected}) {
      if (data) HONE_RETURN_IF_ERROR(CheckDataSize(argument, *data, bytes));
    }
  }
  return absl::OkStatus();
}

std::vector<Expression> GeometryHints(const Problem& problem) {
  std::vector<Expression> hints;
  for (const LaunchSpec& launch : problem.launches) {
    hints.push_back(Product(launch.local));
    hints.push_back(Product(launch.groups));
  }
  return hints;
}

}  // namespace hone
