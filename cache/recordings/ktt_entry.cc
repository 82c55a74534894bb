#include <algorithm>
#include <optional>

#include "hone/cache/recordings/json_entry.h"
#include "hone/space/search_space.h"

namespace hone {
namespace {

// Those of the result's first kernel, as KTT's own exports take them.
void ReadComputation(const Json& computation, Trial& trial) {
  const auto add = [&](std::string_view name, const Json& json) {
    const std::optional<double> value = json.number();
    if (value && trial.measurements.size() < kMaxParameters)
      trial.measurements.emplace(name, *value);
  };
  for (const char* name : {"PowerUsage", "EnergyConsumption"}) add(name, computation[name]);
  for (const auto& [name, value] : computation["CompilationData"].members()) add(name, value);
  for (const Json& counter : computation["ProfilingData"]["Counters"].items()) {
    add(counter["Name"].text(), counter["Value"]);
  }
}

}  // namespace

absl::StatusOr<JsonEntry> ReadKttResult(const Json& result, double unit) {
  JsonEntry entry = {.outcome = result["Status"].text()};
  Trial& trial = entry.trial;
  const Json::Array& parameters = result["Configuration"].items();
  if (parameters.size() > kMaxParameters) return TooManyParameters();
  for (const Json& parameter : parameters) {
    if (parameter["Name"].text().empty()) return Invalid("a parameter has no Name");
    const bool is_text = parameter["ValueType"].text() == "String";
    trial.config[parameter["Name"].text()] = ParameterValue(parameter["Value"], is_text);
  }
  const Json::Array& computations = result["ComputationResults"].items();
  double duration = NumberIn(result["ExtraDuration"]);
  double compilation = 0;
  for (const Json& computation : computations) {
    duration += NumberIn(computation["Duration"]);
    compilation += NumberIn(computation["CompilationOverhead"]);
  }
  trial.time_ms = unit * result["TotalDuration"].number().value_or(duration);
  trial.samples = 1;
  trial.compile_ms = unit * std::max(compilation, NumberIn(result["CompilationOverhead"]));
  const double validation_ms = unit * NumberIn(result["ValidationOverhead"]);
  trial.measure_ms = std::max(0.0, trial.time_ms) + validation_ms;
  entry.overhead_ms =
      std::max(0.0, unit * NumberIn(result["TotalOverhead"]) - trial.compile_ms - validation_ms);
  if (!computations.empty()) ReadComputation(computations.front(), trial);
  return entry;
}

}  // namespace hone
