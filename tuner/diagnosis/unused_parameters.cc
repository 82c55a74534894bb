#include "hone/tuner/diagnosis/unused_parameters.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/backends/kernel_source.h"
#include "hone/tuner/diagnosis/macro_use.h"

namespace hone {
namespace {

using Kind = MacroUse::Kind;

// None if they depend on the shape or the device.
Value::List ValuesOf(const Parameter& parameter) {
  const absl::StatusOr<Value> values = parameter.values.Evaluate({});
  if (!values.ok()) return {};
  const auto* list = values->get_if<Value::List>();
  return list == nullptr ? Value::List{*values} : *list;
}

// The names that matter to something other than the kernels' text.
absl::flat_hash_set<std::string> NamesReadElsewhere(const Problem& problem) {
  absl::flat_hash_set<std::string> names(problem.changes_result.begin(),
                                         problem.changes_result.end());
  const auto add = [&](const std::optional<Expression>& expression) {
    if (expression) names.insert(expression->names().begin(), expression->names().end());
  };
  std::ranges::for_each(problem.space.constraints, add);
  for (const Argument& argument : problem.arguments) {
    std::ranges::for_each(std::array{argument.value, argument.length, argument.random_range,
                                     argument.count, argument.kernel_type, argument.kernel_length},
                          add);
    if (argument.image) std::ranges::for_each(argument.image->extent, add);
  }
  for (const LaunchSpec& launch : problem.launches) {
    for (const Expression* size : launch.Sizes()) add(*size);
    add(launch.when);
    for (const auto& [name, expression] : launch.defines) add(expression);
  }
  return names;
}

struct ScannedSource {
  std::string name;
  MacroUse use;
};

// None if any launch's use of macros cannot be told from its text.
std::vector<ScannedSource> ScanSources(const Problem& problem, Api api) {
  std::vector<std::string> parameters;
  std::string values;
  for (const Parameter& parameter : problem.space.parameters) {
    parameters.push_back(parameter.name);
    absl::StrAppend(&values, " ", parameter.values.text());
    for (const Value& value : ValuesOf(parameter)) {
      if (!value.AsNumber()) absl::StrAppend(&values, " ", value.ToString());
    }
  }
  std::vector<ScannedSource> scanned;
  for (const LaunchSpec& launch : problem.launches) {
    const auto found = launch.sources.find(api);
    if (found == launch.sources.end() || IsBinary(*found->second.code)) return {};
    const Source& source = found->second;
    std::vector<std::string> given = parameters;
    std::string others = absl::StrCat(values, " ", absl::StrJoin(source.options, " "));
    for (const auto& [name, expression] : launch.defines) {
      given.push_back(name);
      // Joined strings can spell a macro's name, as pasted tokens can.
      const bool has_strings = expression.text().find_first_of("'\"") != std::string::npos;
      if (has_strings) absl::StrAppend(&others, " ## ", expression.text());
    }
    MacroUse use(*source.code, given, others);
    if (!use.Mentions(launch.entry) && !use.Mentions("main")) return {};
    scanned.push_back({source.name, std::move(use)});
  }
  return scanned;
}

std::string Cause(const std::string& name, const ScannedSource& source) {
  switch (source.use.Of(name)) {
    case Kind::kOverridden:
      return absl::StrCat(source.name, " overrides the parameter ", name,
                          " with its own #define or #undef");
    case Kind::kOnlyTested:
      return absl::StrCat(source.name, " only tests whether the parameter ", name,
                          " is defined, which it always is");
    case Kind::kNeverRead:
    case Kind::kMayBeRead:
      break;
  }
  return absl::StrCat(source.name, " never reads the parameter ", name);
}

std::string Cure(const std::string& name, Kind kind) {
  if (kind == Kind::kNeverRead) return "Check its spelling, or remove it.";
  const bool overridden = kind == Kind::kOverridden;
  return absl::StrCat(overridden ? "Put that inside `#ifndef " : "Use `#if ", name, "`, or add `",
                      overridden ? "override" : "ifdef", " = [\"", name, "\"]` to the launch.");
}

// The source's own value if that is among them, so that the winner says what really ran. A shader
// also compiles with no other.
Value ValueToKeep(const Problem& problem, const std::string& name, const Value::List& values,
                  const MacroUse& use) {
  const auto own = std::ranges::find(values, use.OverridingValue(name), &Value::ToString);
  if (own != values.end()) return *own;
  const auto declared = problem.defaults.find(name);
  return declared == problem.defaults.end() ? values.front() : declared->second;
}

}  // namespace

UnusedParameters FindUnusedParameters(const Problem& problem, Api api, const PlanFilter& filter,
                                      std::span<const Trial> earlier) {
  UnusedParameters unused;
  const std::vector<ScannedSource> sources = ScanSources(problem, api);
  if (sources.empty()) return unused;
  const absl::flat_hash_set<std::string> read_elsewhere = NamesReadElsewhere(problem);
  for (size_t index = 0; index < problem.space.parameters.size(); ++index) {
    const std::string& name = problem.space.parameters[index].name;
    const auto kind_in = [&](const ScannedSource& source) { return source.use.Of(name); };
    // A name of this form reaches a specialization constant by its number.
    if (name.starts_with("CONSTANT_ID_") ||
        std::ranges::count(sources, Kind::kMayBeRead, kind_in) > 0) {
      continue;
    }
    const ScannedSource& source = *std::ranges::max_element(sources, {}, kind_in);
    const Kind kind = kind_in(source);
    const Value::List values = ValuesOf(problem.space.parameters[index]);
    // A parameter may well serve only the launch sizes or the constraints.
    const bool matters = read_elsewhere.contains(name);
    if (values.size() < 2 || (matters && kind != Kind::kOverridden)) continue;

    const Value kept = ValueToKeep(problem, name, values, source.use);
    const bool searched = matters || filter.pins().contains(name) ||
                          std::ranges::any_of(earlier, [&](const Trial& trial) {
                            const auto found = trial.config.find(name);
                            return found != trial.config.end() && found->second != kept;
                          });
    unused.notes.push_back(absl::StrCat(
        Cause(name, source),
        searched ? ", so its value does not change the kernel's code. "
                 : absl::StrCat(", so it was not searched, and stays at ", kept.ToString(), ". "),
        Cure(name, kind)));
    if (searched) continue;
    if (!unused.narrowed) unused.narrowed = problem;
    Expression& narrowed = unused.narrowed->space.parameters[index].values;
    narrowed = Expression::Literal(Value::List{kept}, narrowed.origin());
    if (problem.defaults.contains(name)) unused.narrowed->defaults[name] = kept;
  }
  return unused;
}

}  // namespace hone
