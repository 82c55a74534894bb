#include "hone/problem/problem_keys.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "hone/keys/fingerprint.h"
#include "hone/problem/arguments.h"

namespace hone {
namespace {

std::string_view Text(const std::optional<Expression>& expression) {
  return expression ? std::string_view(expression->text()) : "";
}

std::string_view Text(const SharedBytes& bytes) { return bytes ? std::string_view(*bytes) : ""; }

void AddLaunches(const std::vector<LaunchSpec>& launches, Api api, Fingerprinter& fingerprint) {
  for (const LaunchSpec& launch : launches) {
    if (const auto source = launch.sources.find(api); source != launch.sources.end()) {
      fingerprint.Add(Text(source->second.code)).Add(absl::StrJoin(source->second.options, "\n"));
    }
    fingerprint.Add(launch.entry).Add(Text(launch.when)).Add(Text(launch.subgroup_size));
    for (const Expression& size : launch.local) fingerprint.Add("local").Add(size.text());
    for (const Expression& size : launch.groups) fingerprint.Add("groups").Add(size.text());
    for (const auto& [name, value] : launch.defines) fingerprint.Add(name).Add(value.text());
    fingerprint.Add(launch.arguments ? absl::StrJoin(*launch.arguments, "\n") : "*");
    if (!launch.timed) fingerprint.Add("untimed");
    if (launch.cooperative) fingerprint.Add("cooperative");
    for (const Expression& size : launch.cluster) fingerprint.Add("cluster").Add(size.text());
    for (const auto& [name, map] : launch.tensor_maps) {
      fingerprint.Add(name).Add(map.buffer).Add(Text(map.swizzle_bytes));
      for (const auto* axes : {&map.size, &map.strides, &map.box}) {
        for (const Expression& size : *axes) fingerprint.Add(size.text());
        fingerprint.Add("end");
      }
    }
  }
}

void AddIfSet(std::string_view label, const std::optional<Expression>& expression,
              Fingerprinter& fingerprint) {
  if (expression) fingerprint.Add(label).Add(expression->text());
}

// Each part is added only where it is used, so that the keys of stored results stay as they are.
// `reinterpret` is left out, since it changes nothing that runs.
void AddOptionalParts(const Argument& argument, Fingerprinter& fingerprint) {
  AddIfSet("random", argument.random_range, fingerprint);
  AddIfSet("type", argument.kernel_type, fingerprint);
  AddIfSet("length", argument.kernel_length, fingerprint);
  if (argument.lanes != 1) fingerprint.Add(absl::StrCat("lanes ", argument.lanes));
  const auto& [set, number, by_address, is_symbol] = argument.binding;
  if (set || number || by_address || is_symbol || argument.image ||
      argument.access == Access::kSampler || !argument.record.fields.empty()) {
    DeclaredArgument declared = Declare(argument, argument.type);
    declared.reinterpret = false;
    fingerprint.Add(FingerprintOf({&declared, 1}));
  }
}

const int64_t* Bucketed(const Problem& problem, const std::string& name, const Value& value) {
  if (std::ranges::find(problem.exact, name) != problem.exact.end()) return nullptr;
  return value.get_if<int64_t>();
}

}  // namespace

TunerProgramKey ProgramKey(const Problem& problem, Api api) {
  Fingerprinter fingerprint;
  fingerprint.Add(problem.warm_cache ? "warm" : "cold");
  AddLaunches(problem.launches, api, fingerprint);
  for (const Argument& argument : problem.arguments) {
    fingerprint.Add(argument.name).Add(TypeName(argument.type));
    fingerprint.Add(absl::StrCat(static_cast<int>(argument.access)));
    fingerprint.Add(Text(argument.length)).Add(Text(argument.value)).Add(Text(argument.data));
    fingerprint.Add(argument.random
                        ? absl::StrFormat("%a %a", (*argument.random)[0], (*argument.random)[1])
                        : "");
    if (argument.seed) fingerprint.Add(absl::StrCat("seed ", *argument.seed));
    AddOptionalParts(argument, fingerprint);
  }
  return TunerProgramKey(fingerprint.Finish());
}

std::string ReferenceFingerprint(const Problem& problem, Api api) {
  Fingerprinter fingerprint;
  AddLaunches(problem.reference, api, fingerprint);
  for (const Argument& argument : problem.arguments) {
    fingerprint.Add(Text(argument.expected));
    fingerprint.Add(absl::StrFormat("%a %a", argument.tolerance.relative.value_or(-1),
                                    argument.tolerance.absolute.value_or(-1)));
    AddIfSet("count", argument.count, fingerprint);
    if (!argument.order.empty()) fingerprint.Add("order").Add(argument.order);
  }
  for (const std::string& name : problem.changes_result) fingerprint.Add(name);
  return fingerprint.Finish();
}

ShapeKey ExactKey(const Bindings& shape) { return ShapeKey::Exactly(shape); }

ShapeKey BucketKey(const Problem& problem, const Bindings& shape) {
  ShapeKey key;
  for (const auto& [name, value] : shape) {
    if (const int64_t* length = Bucketed(problem, name, value)) {
      key.AddBucketed(name, *length);
    } else {
      key.AddExact(name, value.ToString());
    }
  }
  return key;
}

}  // namespace hone
