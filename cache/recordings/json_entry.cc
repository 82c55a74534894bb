#include "hone/cache/recordings/json_entry.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "hone/space/search_space.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

std::string PythonText(const Json& json) {
  if (json.is_null()) return "None";
  if (json.get_if<std::string>() != nullptr) return absl::StrCat("'", json.text(), "'");
  std::vector<std::string> items;
  for (const Json& item : json.items()) items.push_back(PythonText(item));
  if (json.get_if<Json::Array>() != nullptr)
    return absl::StrCat("[", absl::StrJoin(items, ", "), "]");
  for (const auto& [name, value] : json.members()) {
    items.push_back(absl::StrCat("'", name, "': ", PythonText(value)));
  }
  if (const std::optional<Value> value = json.As<Value>()) return value->ToString();
  return absl::StrCat("{", absl::StrJoin(items, ", "), "}");
}

// The outcome that a word of T4, Kernel Tuner or KTT stands for. None for a
// configuration that was never run, because it breaks a constraint.
absl::StatusOr<std::optional<TrialStatus>> OutcomeNamed(std::string_view word) {
  static constexpr std::pair<std::string_view, std::optional<TrialStatus>> kOutcomes[] = {
      {"correct", TrialStatus::kOk},
      {"compile", TrialStatus::kCompileFailed},
      {"CompilationFailedConfig", TrialStatus::kCompileFailed},
      {"runtime", TrialStatus::kLaunchFailed},
      {"RuntimeFailedConfig", TrialStatus::kLaunchFailed},
      {"ErrorConfig", TrialStatus::kLaunchFailed},
      {"correctness", TrialStatus::kWrongOutput},
      {"timeout", TrialStatus::kTimedOut},
      {"Ok", TrialStatus::kOk},
      {"CompilationFailed", TrialStatus::kCompileFailed},
      {"ComputationFailed", TrialStatus::kLaunchFailed},
      {"DeviceLimitsExceeded", TrialStatus::kLaunchFailed},
      {"ValidationFailed", TrialStatus::kWrongOutput},
      {"constraints", std::nullopt},
      {"InvalidConfig", std::nullopt}};
  for (const auto& [name, outcome] : kOutcomes) {
    if (absl::EqualsIgnoreCase(name, word)) return outcome;
  }
  std::vector<std::string> known;
  for (const auto& [name, outcome] : kOutcomes) known.emplace_back(name);
  return Invalid("unknown outcome \"", word.substr(0, 80), "\"", Suggestion(word, known));
}

}  // namespace

absl::Status TooManyParameters() {
  return Invalid("more parameters than the limit of ", kMaxParameters);
}

double NumberIn(const Json& json) { return std::max(0.0, json.number().value_or(0)); }

Value ParameterValue(const Json& json, bool exact) {
  std::optional<Value> value = json.As<Value>();
  if (!value) return PythonText(json);
  if (exact || !json.number() || json.get_if<int64_t>() != nullptr) return *std::move(value);
  const Value number = *json.number();
  return number.AsInteger() ? Value(*number.AsInteger()) : number;
}

Bindings BindingsIn(const Json& json) {
  Bindings bindings;
  for (const auto& [name, value] : json.members()) {
    if (bindings.size() == kMaxParameters) break;
    bindings[name] = value.As<Value>().value_or("");
  }
  return bindings;
}

std::string_view WordIn(const Json& json) { return json.number() ? "" : json.text(); }

Samples Summarise(const Json& times) {
  Samples samples = {.count = static_cast<int>(times.items().size())};
  for (const Json& time : times.items()) samples.mean += NumberIn(time) / samples.count;
  if (samples.count < 5) return samples;
  double squares = 0;
  for (const Json& time : times.items()) squares += std::pow(NumberIn(time) - samples.mean, 2);
  const double degrees = samples.count - 1;
  const double student = 1.96 + 2.4 / degrees + 3.2 / (degrees * degrees);  // Within 1% of t.
  samples.margin = student * std::sqrt(squares / degrees / samples.count);
  return samples;
}

absl::Status AddTrial(JsonEntry entry, std::vector<Trial>& trials) {
  // Before it had names for failures, Kernel Tuner gave them this time.
  constexpr double kOldFailureTime = 1e20;
  Trial& trial = entry.trial;
  HONE_ASSIGN_OR_RETURN(const std::optional<TrialStatus> status, OutcomeNamed(entry.outcome));
  if (!status) return absl::OkStatus();
  if (trial.ok()) trial.status = *status;
  if (trial.ok() && trial.time_ms >= kOldFailureTime) trial.status = TrialStatus::kLaunchFailed;
  if (!trial.ok()) trial.time_ms = trial.margin_ms = trial.samples = 0;
  if (trial.ok() && trial.time_ms <= 0) return Invalid("it worked, but has no time above 0");
  if (trial.config.empty() && !entry.exported) return Invalid("it has no parameters");

  if (trial.elapsed_s == 0) {
    trial.elapsed_s = (trials.empty() ? 0 : trials.back().elapsed_s) +
                      (trial.compile_ms + trial.measure_ms + entry.overhead_ms) / 1000;
  }
  if (!std::isfinite(trial.time_ms + trial.margin_ms + trial.compile_ms + trial.measure_ms +
                     trial.elapsed_s)) {
    return Invalid("a time overflows");
  }
  trials.push_back(std::move(trial));
  return absl::OkStatus();
}

}  // namespace hone
