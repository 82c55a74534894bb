#include "hone/tuner/decisions/variant_of.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <string>

#include "hone/keys/fingerprint.h"
#include "hone/problem/problem_keys.h"
#include "hone/tuner/executable.h"

namespace hone {
namespace {

std::string Unnamed(const Fingerprinter& fingerprint) {
  constexpr size_t kDigits = 12;
  return "unnamed-" + fingerprint.Finish().substr(0, kDigits);
}

template <typename Signature>
std::string NameOf(const std::function<Signature>& function, const std::string& name) {
  if (!name.empty() || !function) return name;
  return Unnamed(Fingerprinter().Add(function.target_type().name()));
}

std::string NameOfInputs(const AutoTuningConfig& config) {
  if (!config.names.inputs.empty() || config.inputs.empty()) return config.names.inputs;
  Fingerprinter contents;
  for (const auto& [name, bytes] : config.inputs) {
    if (bytes) contents.Add(name).Add(*bytes);
  }
  return Unnamed(contents);
}

std::vector<std::string> Texts(const std::vector<Expression>& expressions) {
  std::vector<std::string> texts;
  texts.reserve(expressions.size());
  for (const Expression& expression : expressions) texts.push_back(expression.text());
  return texts;
}

LaunchRule RuleOf(const LaunchSpec& launch, Api api) {
  LaunchRule rule = {.source = launch.sources.at(api).name,
                     .entry = launch.entry,
                     .local = Texts(launch.local),
                     .groups = Texts(launch.groups),
                     .when = launch.when ? launch.when->text() : "",
                     .subgroup_size = launch.subgroup_size ? launch.subgroup_size->text() : ""};
  for (const auto& [name, value] : launch.defines) rule.defines[name] = value.text();
  return rule;
}

Rules RulesOf(const Problem& problem, const DeviceInfo& device) {
  const auto narrow = [](uint64_t limit) {
    return static_cast<uint32_t>(std::min<uint64_t>(limit, std::numeric_limits<uint32_t>::max()));
  };
  Rules rules = {.device = Constants({}, FactsOf(device)),
                 .constraints = Texts(problem.space.constraints)};
  std::ranges::transform(device.limits.max_local, rules.max_local.begin(), narrow);
  std::ranges::transform(device.limits.max_groups, rules.max_groups.begin(), narrow);
  for (const auto& [name, values] : problem.space.parameters)
    rules.parameters[name] = values.text();
  for (const LaunchSpec& launch : problem.launches) {
    rules.launches.push_back(RuleOf(launch, device.adapter.api));
  }
  for (const Argument& argument : problem.arguments) {
    if (argument.access != Access::kScratch && argument.access != Access::kLocal) continue;
    if (argument.length) rules.lengths[argument.name] = argument.length->text();
  }
  return rules;
}

}  // namespace

Criteria CriteriaOf(const Problem& problem, Api api, const AutoTuningConfig& config) {
  Criteria criteria = {.reference = ReferenceFingerprint(problem, api),
                       .host_reference = NameOf(config.host_reference, config.names.host_reference),
                       .objective = NameOf(config.objective, config.names.objective),
                       .inputs = NameOfInputs(config)};
  const bool has_expected = std::ranges::any_of(
      problem.arguments, [](const Argument& argument) { return argument.expected != nullptr; });
  if (criteria.host_reference.empty() && !has_expected && problem.reference.empty()) {
    criteria.defaults = problem.defaults;
  }
  return criteria;
}

Variant VariantOf(const Problem& problem, const Bindings& shape, const DeviceInfo& device,
                  const Criteria& criteria) {
  const Problem launches = {.launches = problem.launches, .warm_cache = problem.warm_cache};
  Variant variant = {.problem = problem.name,
                     .criteria = criteria,
                     .kernels = ProgramKey(launches, device.adapter.api).fingerprint(),
                     .rules = RulesOf(problem, device)};
  for (const auto& [name, value] : shape) {
    if (value.get_if<std::string>() != nullptr) variant.labels[name] = value;
  }
  return variant;
}

}  // namespace hone
