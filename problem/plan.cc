#include "hone/problem/plan.h"

#include <algorithm>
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

// One of a launch's arguments.
struct Passed {
  size_t position;
  const TensorMapSpec* as_tensor_map;
};

std::vector<Passed> ArgumentsOf(const LaunchSpec& spec, const Problem& problem, bool is_reference) {
  const auto map_named = [&](const std::string& name) {
    const auto found = spec.tensor_maps.find(name);
    return found == spec.tensor_maps.end() ? nullptr : &found->second;
  };
  std::vector<Passed> passed;
  if (spec.arguments) {
    for (const std::string& name : *spec.arguments) {
      const TensorMapSpec* map = map_named(name);
      for (const size_t position : problem.PositionsOf(map == nullptr ? name : map->buffer)) {
        passed.push_back({position, map});
      }
    }
    return passed;
  }
  for (size_t position = 0; position < problem.arguments.size(); ++position) {
    const Argument& argument = problem.arguments[position];
    const bool is_private =
        argument.access == Access::kScratch || argument.access == Access::kLocal;
    if ((is_reference && is_private) || problem.RecordsOf(argument) != nullptr) continue;
    passed.push_back({position, map_named(argument.name)});
  }
  return passed;
}

absl::StatusOr<TensorMap> LowerTensorMap(const TensorMapSpec& spec, const Bindings& variables,
                                         StepCount& count) {
  TensorMap map;
  for (const auto& [sizes, numbers] :
       {std::pair(&spec.size, &map.size), {&spec.strides, &map.strides}, {&spec.box, &map.box}}) {
    for (const Expression& size : *sizes) {
      HONE_ASSIGN_OR_RETURN(numbers->emplace_back(),
                            size.EvaluateInteger(variables, 1, kMaxDimension, &count));
    }
  }
  for (uint64_t stride = 1; map.strides.size() + 1 < map.size.size();) {
    stride = std::min<uint64_t>(stride, kMaxDimension) * map.size[map.strides.size()];
    map.strides.push_back(stride);
  }
  if (spec.swizzle_bytes) {
    HONE_ASSIGN_OR_RETURN(map.swizzle_bytes,
                          spec.swizzle_bytes->EvaluateInteger(variables, 0, kMaxDimension, &count));
  }
  return map;
}

std::string Placeholder(std::string_view name) { return absl::StrCat("{", name, "}"); }

// Puts each variable's value in place of its {NAME}.
void FillIn(const Bindings& variables, std::string& text) {
  if (!absl::StrContains(text, '{')) return;
  for (const auto& [name, value] : variables) {
    absl::StrReplaceAll({{Placeholder(name), MacroBody(value)}}, &text);
  }
}

absl::StatusOr<PlannedLaunch> LowerLaunch(const LaunchSpec& spec, Api api,
                                          const Bindings& variables, const Bindings& config,
                                          StepCount& count) {
  const auto source = spec.sources.find(api);
  if (source == spec.sources.end()) {
    return At(spec.origin,
              absl::InvalidArgumentError(absl::StrCat("there is no source for ", ApiName(api))));
  }
  PlannedLaunch launch = {.source = source->second,
                          .entry = spec.entry,
                          .timed = spec.timed,
                          .cooperative = spec.cooperative};
  FillIn(variables, launch.entry);
  for (std::string& option : launch.source.options) FillIn(variables, option);
  std::erase(launch.source.options, "");
  HONE_ASSIGN_OR_RETURN(launch.cluster, EvaluateSizes(spec.cluster, variables, 1, count));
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
// `sizes` are that launch's.
bool MattersElsewhere(const Problem& problem, const std::vector<const Expression*>& sizes,
                      const std::string& parameter) {
  const auto is_in = [&](const Expression* expression) {
    return std::ranges::binary_search(expression->names(), parameter);
  };
  const auto reads = [&](const std::optional<Expression>& expression) {
    return expression && is_in(&*expression);
  };
  const auto is_filled_into = [&](const std::string& text) {
    return absl::StrContains(text, '{') && absl::StrContains(text, Placeholder(parameter));
  };
  const auto is_in_options = [&](const auto& source) {
    return std::ranges::any_of(source.second.options, is_filled_into);
  };
  const LaunchSpec& launch = problem.launches.front();
  return problem.launches.size() > 1 || std::ranges::any_of(launch.sources, is_in_options) ||
         is_filled_into(launch.entry) || std::ranges::any_of(sizes, is_in) ||
         std::ranges::any_of(launch.defines,
                             [&](const auto& define) { return is_in(&define.second); }) ||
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
    const std::vector<const Expression*> sizes = spec.Sizes();
    for (const auto& [name, value] : config) {
      if (!MattersElsewhere(problem, sizes, name)) launch.kernel_only.push_back(name);
    }
    const std::vector<Passed> passed = ArgumentsOf(spec, problem, &specs == &problem.reference);
    launch.arguments.reserve(passed.size());
    launch.declared.reserve(passed.size());
    for (const auto& [position, as_tensor_map] : passed) {
      launch.arguments.push_back(position);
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
      if (as_tensor_map == nullptr) continue;
      HONE_ASSIGN_OR_RETURN(launch.declared.back().tensor_map,
                            LowerTensorMap(*as_tensor_map, variables, count));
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
