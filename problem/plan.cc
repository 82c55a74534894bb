#include "hone/problem/plan.h"

#include <algorithm>
#include <iterator>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "hone/problem/argument_value.h"
#include "hone/problem/arguments.h"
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

absl::StatusOr<uint64_t> BytesOf(const Expression& length, int64_t least, size_t element_bytes,
                                 const Bindings& variables, StepCount* count) {
  HONE_ASSIGN_OR_RETURN(
      const int64_t elements,
      length.EvaluateInteger(variables, least, std::numeric_limits<int64_t>::max(), count));
  if (elements > kMaxBufferBytes / static_cast<int64_t>(element_bytes)) {
    return length.Error(absl::StrCat(elements, " elements of ", element_bytes,
                                     " bytes are more than the limit of ", kMaxBufferBytes,
                                     " bytes"));
  }
  return elements * element_bytes;
}

// `type` is the one that the kernel gets.
absl::StatusOr<uint64_t> LowerArgument(const Argument& argument, ElementType type,
                                       const Bindings& variables, StepCount& count) {
  if (argument.access == Access::kScalar)
    return ScalarBits(*argument.value, type, variables, count);
  if (argument.access == Access::kSampler) return 0;
  if (argument.image) {
    HONE_ASSIGN_OR_RETURN(const Dimensions extent, ExtentOf(*argument.image, variables, &count));
    return PackExtent(extent);
  }
  HONE_ASSIGN_OR_RETURN(const uint64_t bytes, BufferBytes(argument, variables, &count));
  if (!argument.kernel_type && !argument.kernel_length) return bytes;
  return BytesOf(argument.kernel_length.value_or(*argument.length),
                 static_cast<int64_t>(bytes / SizeOf(argument.type)), SizeOf(type), variables,
                 &count);
}

std::vector<size_t> ArgumentsOf(const LaunchSpec& spec, const Problem& problem, bool is_reference) {
  std::vector<size_t> positions;
  if (spec.arguments) {
    for (const std::string& name : *spec.arguments) {
      std::ranges::copy(problem.PositionsOf(name), std::back_inserter(positions));
    }
    return positions;
  }
  for (size_t position = 0; position < problem.arguments.size(); ++position) {
    const Argument& argument = problem.arguments[position];
    const bool is_private =
        argument.access == Access::kScratch || argument.access == Access::kLocal;
    if ((is_reference && is_private) || problem.RecordsOf(argument) != nullptr) continue;
    positions.push_back(position);
  }
  return positions;
}

std::string Placeholder(std::string_view name) { return absl::StrCat("{", name, "}"); }

// Puts each variable's value in place of its {NAME}. An option that ends up empty is dropped.
void FillInOptions(const Bindings& variables, std::vector<std::string>& options) {
  for (std::string& option : options) {
    if (!absl::StrContains(option, '{')) continue;
    for (const auto& [name, value] : variables) {
      absl::StrReplaceAll({{Placeholder(name), MacroBody(value)}}, &option);
    }
  }
  std::erase(options, "");
}

absl::StatusOr<PlannedLaunch> LowerLaunch(const LaunchSpec& spec, Api api,
                                          const Bindings& variables, const Bindings& config,
                                          StepCount& count) {
  const auto source = spec.sources.find(api);
  if (source == spec.sources.end()) {
    return At(spec.origin,
              absl::InvalidArgumentError(absl::StrCat("there is no source for ", ApiName(api))));
  }
  PlannedLaunch launch = {.source = source->second, .entry = spec.entry, .timed = spec.timed};
  FillInOptions(variables, launch.source.options);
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
  const auto is_in_options = [&](const auto& source) {
    return std::ranges::any_of(source.second.options, [&](const std::string& option) {
      return absl::StrContains(option, Placeholder(parameter));
    });
  };
  return problem.launches.size() > 1 || std::ranges::any_of(launch.sources, is_in_options) ||
         reads(launch.subgroup_size) || std::ranges::any_of(launch.local, reads) ||
         std::ranges::any_of(launch.groups, reads) ||
         std::ranges::any_of(launch.defines,
                             [&](const auto& define) { return reads(define.second); }) ||
         std::ranges::any_of(problem.arguments, reads, &Argument::value) ||
         std::ranges::any_of(problem.arguments, reads, &Argument::length) ||
         std::ranges::any_of(problem.arguments, reads, &Argument::kernel_length) ||
         std::ranges::any_of(problem.arguments, reads, &Argument::kernel_type);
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
    launch.declared.reserve(launch.arguments.size());
    for (const size_t position : launch.arguments) {
      const Argument* argument = &problem.arguments[position];
      Argument own;
      // A reference sees no parameters, so it gets the argument's own type and length.
      if (&specs == &problem.reference && (argument->kernel_type || argument->kernel_length)) {
        own = *argument;
        own.kernel_type.reset();
        own.kernel_length.reset();
        argument = &own;
      }
      HONE_ASSIGN_OR_RETURN(const ElementType type, KernelTypeOf(*argument, variables, &count));
      HONE_ASSIGN_OR_RETURN(plan.arguments[position],
                            LowerArgument(*argument, type, variables, count));
      launch.declared.push_back(Declare(*argument, type));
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
  return BytesOf(*buffer.length, 0, ElementBytes(buffer), variables, count);
}

absl::Status CheckShape(const Problem& problem, const Bindings& constants) {
  const auto is_fixed = [&](const Expression& expression) {
    return std::ranges::all_of(expression.names(),
                               [&](const std::string& name) { return constants.contains(name); });
  };
  StepCount count;
  for (const Argument& argument : problem.arguments) {
    if (argument.access == Access::kSampler) continue;
    if (argument.access == Access::kScalar) {
      if (argument.kernel_type || !is_fixed(*argument.value)) continue;
      HONE_RETURN_IF_ERROR(ScalarBits(*argument.value, argument.type, constants, count).status());
      continue;
    }
    if (!is_fixed(*argument.length)) continue;
    if (argument.image) HONE_RETURN_IF_ERROR(ExtentOf(*argument.image, constants, &count).status());
    HONE_ASSIGN_OR_RETURN(const uint64_t bytes, BufferBytes(argument, constants, &count));
    if (argument.random_range && bytes != 0) {
      HONE_RETURN_IF_ERROR(RandomRange(argument, constants).status());
    }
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
