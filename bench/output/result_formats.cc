#include "hone/bench/output/result_formats.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "hone/bench/output/json_output.h"
#include "hone/cache/recordings/csv_cell.h"
#include "hone/cache/recordings/exported_columns.h"
#include "hone/cache/trial_fields.h"

namespace hone {
namespace {

const char* Invalidity(TrialStatus status) {
  switch (status) {
    case TrialStatus::kOk:
      return "correct";
    case TrialStatus::kCompileFailed:
      return "compile";
    case TrialStatus::kWrongOutput:
    case TrialStatus::kOutOfBounds:
      return "correctness";
    case TrialStatus::kTimedOut:  // T4 has the word "timeout", but KTT refuses a file with it.
    case TrialStatus::kLaunchFailed:
    case TrialStatus::kCrashed:
      break;
  }
  return "runtime";
}

void WriteT4Times(JsonWriter& json, const Trial& trial) {
  // The schema has the first name, and Kernel Tuner's tools read the second. KTT needs `framework`,
  // `validation` and a runtime, even for a failure.
  json.Object({{"compilation_time", trial.compile_ms},
               {"compilation", trial.compile_ms},
               {"benchmark", trial.measure_ms},
               {"framework", 0},
               {"search_algorithm", 0},
               {"validation", 0},
               {"runtimes", std::array{trial.ok() ? trial.time_ms : 0}}});
}

void WriteT4Measurements(JsonWriter& json, const Trial& trial) {
  json.Array([&] {
    // KTT takes the first for the time, and the others for counters, which have a type.
    if (trial.ok() || !trial.measurements.empty())
      json.Object({{"name", "time"}, {"unit", "ms"}, {"value", trial.time_ms}});
    for (const auto& [name, value] : trial.measurements) {
      json.Object({{"name", name}, {"unit", ""}, {"type", "Double"}, {"value", value}});
    }
  });
}

// What T4 has no place for.
void WriteT4Details(JsonWriter& json, const Trial& trial) {
  json.Object([&] {
    json.Member("status", trial.status);
    ForEachDetail(trial, [&](const TrialField& field, const auto& value) {
      if (field.presence != TrialField::Presence::kFew || field.IsShown(trial, value)) {
        json.Member(field.name, value);
      }
    });
  });
}

void WriteT4Result(JsonWriter& json, const Trial& trial) {
  const auto part = [&](void (*write)(JsonWriter&, const Trial&)) {
    return [write, &trial](JsonWriter& writer) { write(writer, trial); };
  };
  json.BreakLine();
  // KTT needs a timestamp, but a journal keeps no time of day.
  json.Object({{"timestamp", ""},
               {"configuration", trial.config},
               {"times", part(WriteT4Times)},
               {"invalidity", Invalidity(trial.status)},
               {"correctness", trial.ok() ? 1 : 0},
               {"measurements", part(WriteT4Measurements)},
               {"objectives", std::array{"time"}},
               {"hone", part(WriteT4Details)}});
}

}  // namespace

std::string T4Text(const Run& run) {
  const auto metadata = [&](JsonWriter& json) {
    json.Object({{"timeunit", "milliseconds"},
                 {"problem", run.details.problem},
                 {"device", run.details.device},
                 {"compute_api", run.details.api},
                 {"platform", ""},
                 {"timestamp", ""},
                 {"shape", run.details.shape}});
  };
  return JsonText({{"schema_version", "1.0.0"},
                   {"metadata", metadata},
                   {"results", JsonArray(run.trials, WriteT4Result)}});
}

std::string CsvText(const Run& run) {
  const std::vector<std::string> parameters = run.ParameterNames();
  const ExportedColumns results = ExportedColumns::For(run.trials);
  std::string text;
  for (const std::string& name : parameters) absl::StrAppend(&text, CsvCell(name), ",");
  results.AppendHeader(text);
  for (const Trial& trial : run.trials) {
    ForEachValue(trial.config, parameters, [&](size_t, const Value* value) {
      if (value != nullptr) text += CsvCell(*value);
      text += ',';
    });
    results.AppendRow(trial, text);
  }
  return text;
}

std::string GoogleBenchmarkText(const DeviceInfo& device,
                                const std::vector<BenchmarkResult>& results) {
  const std::string api(ApiName(device.adapter.api));
  std::vector<Bindings> benchmarks;
  for (const auto& [problem, shape, role, trial] : results) {
    std::string name = absl::StrCat(problem, "/", api, "/");
    for (const auto& [key, value] : shape) absl::StrAppend(&name, key, ":", value.ToString(), "/");
    name += role;
    // Dashboards plot either time, so both are the device's.
    Bindings benchmark = {{"name", name},
                          {"family_index", benchmarks.size()},
                          {"per_family_instance_index", 0},
                          {"run_name", name},
                          {"run_type", "iteration"},
                          {"repetitions", 1},
                          {"repetition_index", 0},
                          {"threads", 1},
                          {"iterations", trial.samples},
                          {"real_time", trial.time_ms},
                          {"cpu_time", trial.time_ms},
                          {"time_unit", "ms"},
                          {"label", ToString(trial.config)}};
    if (!trial.ok()) benchmark.insert({{"error_occurred", true}, {"error_message", trial.reason}});
    benchmarks.push_back(std::move(benchmark));
  }
  const Bindings context = {
      {"date", absl::FormatTime("%Y-%m-%dT%H:%M:%S%Ez", absl::Now(), absl::UTCTimeZone())},
      {"executable", "bench"},
      {"num_cpus", std::thread::hardware_concurrency()},
      {"json_schema_version", 1},
      {"device", device.adapter.name},
      {"driver", device.adapter.driver}};
  return JsonText({{"context", context}, {"benchmarks", benchmarks}});
}

}  // namespace hone
