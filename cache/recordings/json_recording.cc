#include "hone/cache/recordings/json_recording.h"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/cache/trial_fields.h"
#include "hone/space/search_space.h"
#include "hone/util/errors.h"
#include "hone/util/json.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

absl::Status TooManyParameters() {
  return Invalid("more parameters than the limit of ", kMaxParameters);
}

double NumberIn(const Json& json) { return std::max(0.0, json.number().value_or(0)); }

// "16", 16.0 and 16 are one value, unless the writer is known to keep the types `exact`.
absl::StatusOr<Value> ParameterValue(std::string_view name, const Json& json, bool exact = false) {
  const std::optional<Value> value = json.As<Value>();
  if (!value) return Invalid("the parameter ", name, " has no value");
  if (exact || !json.number() || json.get_if<int64_t>() != nullptr) return *value;
  const Value number = *json.number();
  return number.AsInteger() ? Value(*number.AsInteger()) : number;
}

// For a shape, which only labels results. So what is past the limit is left out.
Bindings BindingsIn(const Json& json) {
  Bindings bindings;
  for (const auto& [name, value] : json.members()) {
    if (bindings.size() == kMaxParameters) break;
    bindings[name] = value.As<Value>().value_or("");
  }
  return bindings;
}

// The word that stands in place of a number, if one does.
std::string_view WordIn(const Json& json) { return json.number() ? "" : json.text(); }

struct Samples {
  int count = 0;
  double mean = 0;
  double margin = 0;  // Of the mean's 95% confidence interval.
};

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

// The outcome that a word of T4 or a failure's name in Kernel Tuner stands for. None for a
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
      {"constraints", std::nullopt},
      {"InvalidConfig", std::nullopt}};
  for (const auto& [name, outcome] : kOutcomes) {
    if (absl::EqualsIgnoreCase(name, word)) return outcome;
  }
  std::vector<std::string> known;
  for (const auto& [name, outcome] : kOutcomes) known.emplace_back(name);
  return Invalid("unknown outcome \"", word.substr(0, 80), "\"", Suggestion(word, known));
}

absl::StatusOr<double> MillisecondsIn(std::string_view unit, double otherwise) {
  static constexpr std::pair<std::string_view, double> kUnits[] = {
      {"ns", 1e-6}, {"nanoseconds", 1e-6}, {"us", 1e-3},       {"µs", 1e-3}, {"microseconds", 1e-3},
      {"ms", 1},    {"milliseconds", 1},   {"miliseconds", 1}, {"s", 1e3},   {"seconds", 1e3}};
  if (unit.empty()) return otherwise;
  for (const auto& [name, milliseconds] : kUnits) {
    if (absl::EqualsIgnoreCase(name, unit)) return milliseconds;
  }
  return Invalid("unknown unit of time \"", unit.substr(0, 80), "\"; use ns, us, ms or s");
}

// What the two formats say about one configuration.
struct Entry {
  Trial trial;
  std::string_view outcome;
  double overhead_ms = 0;
  bool exported = false;  // By `bench export`.
};

absl::Status Add(Entry entry, std::vector<Trial>& trials) {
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

const Json& Measurement(const Json& result, std::string_view name) {
  static const Json kNone;
  for (const Json& measurement : result["measurements"].items()) {
    if (absl::EqualsIgnoreCase(measurement["name"].text(), name)) return measurement;
  }
  return kNone;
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

absl::Status AddT4Result(const Json& result, double unit, std::vector<Trial>& trials) {
  const Json& own = result["hone"];  // What `bench export` adds.
  Entry entry = {.outcome = result["invalidity"].text(), .exported = !own.is_null()};
  Trial& trial = entry.trial;
  const Json::Object& parameters = result["configuration"].members();
  if (parameters.size() > kMaxParameters) return TooManyParameters();
  trial.config.reserve(parameters.size());
  for (const auto& [name, value] : parameters) {
    HONE_ASSIGN_OR_RETURN(trial.config[name], ParameterValue(name, value, entry.exported));
  }
  const Json& times = result["times"];
  const Samples samples = Summarise(times["runtimes"]);
  const Json& time = Measurement(result, "time");
  HONE_ASSIGN_OR_RETURN(const double time_unit, MillisecondsIn(time["unit"].text(), unit));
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
  return Add(std::move(entry), trials);
}

absl::Status AddCacheLine(const Json& line, const std::vector<std::string>& names,
                          std::vector<Trial>& trials) {
  Entry entry = {.outcome = line["__error__"].text()};
  if (entry.outcome.empty()) entry.outcome = WordIn(line["time"]);
  if (entry.outcome.empty()) entry.outcome = "correct";
  Trial& trial = entry.trial;
  trial.config.reserve(names.size());
  for (const std::string& name : names) {
    HONE_ASSIGN_OR_RETURN(trial.config[name], ParameterValue(name, line[name]));
  }
  const Samples samples = Summarise(line["times"]);
  trial.time_ms = line["time"].number().value_or(samples.mean);
  trial.margin_ms = samples.margin;
  trial.samples = samples.count;
  trial.compile_ms = NumberIn(line["compile_time"]);
  trial.measure_ms = NumberIn(line["benchmark_time"]) + NumberIn(line["verification_time"]);
  entry.overhead_ms = NumberIn(line["strategy_time"]) + NumberIn(line["framework_time"]);
  return Add(std::move(entry), trials);
}

// What a file says once, about all of its entries.
struct Preamble {
  static absl::StatusOr<Preamble> Of(const Json& file) {
    Preamble preamble;
    HONE_ASSIGN_OR_RETURN(preamble.unit, MillisecondsIn(file["metadata"]["timeunit"].text(), 1));
    const Json::Array& names = file["tune_params_keys"].items();
    if (names.size() > kMaxParameters) return At("tune_params_keys", TooManyParameters());
    for (const Json& name : names) preamble.parameters.emplace_back(name.text());
    std::ranges::sort(preamble.parameters);  // As a configuration keeps them.
    return preamble;
  }
  friend bool operator==(const Preamble&, const Preamble&) = default;

  double unit = 1;                      // Of T4's times, in milliseconds.
  std::vector<std::string> parameters;  // Of a cache.
};

// One reading of a file. Its entries become trials one by one, since as a tree they would take
// several times the file's size.
struct Pass {
  JsonDocument rest;
  std::optional<Preamble> preamble;  // What the entries were read with.
  std::vector<Trial> trials;
};

// With no `preamble`, it goes by what stands before the first entry.
Pass ReadEntries(std::string_view text, std::optional<Preamble> preamble) {
  Pass pass = {.preamble = std::move(preamble)};
  size_t index = 0;
  pass.rest = ParseJson(
      text, [&](const Json& file, std::string_view key, const Json& entry) -> absl::StatusOr<bool> {
        const std::string& section = file.members().back().key;
        if (section != "results" && section != "cache") return false;
        if (!pass.preamble) {
          HONE_ASSIGN_OR_RETURN(pass.preamble, Preamble::Of(file));
        }
        if (section == "results") {
          const absl::Status status = AddT4Result(entry, pass.preamble->unit, pass.trials);
          if (!status.ok()) return At(absl::StrCat("results[", index, "]"), status);
          ++index;
        } else if (!pass.preamble->parameters.empty()) {
          const absl::Status status = AddCacheLine(entry, pass.preamble->parameters, pass.trials);
          if (!status.ok()) return At(absl::StrCat("cache entry ", key), status);
        }
        return true;
      });
  return pass;
}

RecordingDetails DetailsOfT4(const Json& metadata) {
  return {std::string(metadata["problem"].text()), std::string(metadata["device"].text()),
          BindingsIn(metadata["shape"])};
}

RecordingDetails DetailsOfCache(const Json& file) {
  RecordingDetails details = {std::string(file["kernel_name"].text()),
                              std::string(file["device_name"].text())};
  if (const auto size = file["problem_size"].As<Value>()) details.shape["problem_size"] = *size;
  return details;
}

absl::StatusOr<std::vector<Trial>> ReadEither(std::string_view text, RecordingDetails& details) {
  Pass pass = ReadEntries(text, std::nullopt);
  const Json& file = pass.rest.root;
  const bool is_cache = !file["cache"].is_null();
  // A cache stays unclosed all through a run.
  const auto status = [&] {
    return is_cache && pass.rest.unclosed > 0 ? absl::OkStatus() : pass.rest.status;
  };
  HONE_RETURN_IF_ERROR(status());
  if (!is_cache && file["results"].is_null()) {
    if (!file["ConfigurationSpace"].is_null()) {
      return Invalid("is a T1 problem, and holds no results; `bench tune` reads it");
    }
    return Invalid("has neither the \"results\" of T4 nor the \"cache\" of Kernel Tuner");
  }
  HONE_ASSIGN_OR_RETURN(const Preamble preamble, Preamble::Of(file));
  if (is_cache && preamble.parameters.empty())
    return Invalid("tune_params_keys names no parameters");
  details = is_cache ? DetailsOfCache(file) : DetailsOfT4(file["metadata"]);
  if (pass.preamble.value_or(preamble) != preamble) {
    pass.trials = std::vector<Trial>();
    pass = ReadEntries(text, preamble);
    HONE_RETURN_IF_ERROR(status());
  }
  return std::move(pass.trials);
}

}  // namespace

bool LooksLikeJson(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return text.starts_with('{') || text.starts_with("//") || text.starts_with("/*");
}

absl::StatusOr<std::vector<Trial>> ParseJsonRecording(std::string_view text, std::string_view name,
                                                      RecordingDetails& details) {
  absl::StatusOr<std::vector<Trial>> trials = ReadEither(text, details);
  HONE_RETURN_IF_ERROR(At(name, trials.status()));
  return trials;
}

}  // namespace hone
