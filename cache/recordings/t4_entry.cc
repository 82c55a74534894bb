#include <algorithm>
#include <concepts>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "hone/cache/recordings/json_entry.h"
#include "hone/cache/recordings/time_unit.h"
#include "hone/cache/trial_fields.h"
#include "hone/space/search_space.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

const Json& Measurement(const Json& result, std::string_view name) {
  static const Json kNone;
  for (const Json& measurement : result["measurements"].items()) {
    if (absl::EqualsIgnoreCase(measurement["name"].text(), name)) return measurement;
  }
  return kNone;
}

// The one named `time`, or else the first objective that is in a unit of time.
const Json& TimeMeasurement(const Json& result) {
  const Json& time = Measurement(result, "time");
  if (!time.is_null() || result["measurements"].items().size() > kMaxParameters + 1) return time;
  for (const Json& objective : result["objectives"].items()) {
    const Json& measurement = Measurement(result, objective.text());
    if (MillisecondsIn(measurement["unit"].text(), 0).value_or(0) > 0) return measurement;
  }
  return time;
}

// For a file that states no unit. KTT's converter writes all times in that of its objective, and
// the schema's own is milliseconds. The samples show which holds.
double UnitOfTimes(const Json& time, double time_unit, const Samples& samples) {
  constexpr double kFactor = 30;  // Halfway between two units.
  const double value = NumberIn(time["value"]);
  if (value == 0 || samples.mean == 0) {
    return absl::EqualsIgnoreCase(time["name"].text(), "time") ? 1 : time_unit;
  }
  return samples.mean < kFactor * value && value < kFactor * samples.mean ? time_unit : 1;
}

// All but `time`, and those that are no number.
absl::Status ReadMeasurements(const Json& result, const Json& time, Trial& trial) {
  const Json::Array& measurements = result["measurements"].items();
  if (measurements.size() > kMaxParameters + 1) {
    return Invalid("more measurements than the limit of ", kMaxParameters);
  }
  for (const Json& measurement : measurements) {
    const std::optional<double> value = measurement["value"].number();
    if (value && &measurement != &time)
      trial.measurements.emplace(measurement["name"].text(), *value);
  }
  return absl::OkStatus();
}

// From the member that `bench export` adds. Leaves a field alone if that says nothing of it.
void ReadDetails(const Json& details, Trial& trial) {
  trial.status = StatusNamed(details["status"].text()).value_or(TrialStatus::kOk);
  ForEachDetail(trial, [&]<typename T>(const TrialField& field, T& value) {
    const Json& json = details[field.name];
    if constexpr (std::same_as<T, Bindings>) {
      value = BindingsIn(json);
    } else if constexpr (std::same_as<T, std::string>) {
      value = json.text();
    } else if constexpr (std::is_arithmetic_v<T>) {
      const double number = NumberIn(json);
      if (json.number()) value = static_cast<T>(std::integral<T> ? std::min(number, 1e9) : number);
    }
  });
}

}  // namespace

absl::StatusOr<JsonEntry> ReadT4Result(const Json& result, double unit) {
  const Json& own = result["hone"];  // What `bench export` adds.
  JsonEntry entry = {.outcome = result["invalidity"].text(), .exported = !own.is_null()};
  Trial& trial = entry.trial;
  const Json::Object& parameters = result["configuration"].members();
  if (parameters.size() > kMaxParameters) return TooManyParameters();
  trial.config.reserve(parameters.size());
  for (const auto& [name, value] : parameters) {
    trial.config[name] = ParameterValue(value, entry.exported);
  }
  const Json& times = result["times"];
  const Samples samples = Summarise(times["runtimes"]);
  const Json& time = TimeMeasurement(result);
  HONE_ASSIGN_OR_RETURN(const double time_unit,
                        MillisecondsIn(time["unit"].text(), unit > 0 ? unit : 1));
  if (unit == 0) unit = UnitOfTimes(time, time_unit, samples);
  trial.time_ms = time.is_null() ? samples.mean * unit : NumberIn(time["value"]) * time_unit;
  trial.margin_ms = samples.margin * unit;
  trial.samples = samples.count;
  trial.compile_ms =
      unit * std::max(NumberIn(times["compilation_time"]), NumberIn(times["compilation"]));
  trial.measure_ms =
      unit * (NumberIn(times["validation"]) +
              std::max(0.0, times["benchmark"].number().value_or(samples.mean * samples.count)));
  entry.overhead_ms = unit * (NumberIn(times["framework"]) + NumberIn(times["search_algorithm"]));
  if (absl::EqualsIgnoreCase(entry.outcome, "correct")) {
    if (result["correctness"].number() == 0 || result["correctness"].As<Value>() == Value(false))
      entry.outcome = "correctness";
    if (!WordIn(time["value"]).empty()) entry.outcome = time["value"].text();
  }

  HONE_RETURN_IF_ERROR(ReadMeasurements(result, time, trial));
  if (entry.exported) ReadDetails(own, trial);
  return entry;
}

}  // namespace hone
