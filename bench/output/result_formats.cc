#include "hone/bench/output/result_formats.h"

#include <algorithm>
#include <string_view>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "hone/bench/output/json_output.h"
#include "hone/cache/recordings/csv_recording.h"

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
    case TrialStatus::kTimedOut:
      return "timeout";
    case TrialStatus::kLaunchFailed:
    case TrialStatus::kCrashed:
      break;
  }
  return "runtime";
}

std::string T4Result(const Trial& trial) {
  const std::string time = trial.ok() ? JsonOf(trial.time_ms) : "";
  const std::string compile = JsonOf(trial.compile_ms);
  return JsonObject(
      {{"configuration", JsonOf(trial.config)},
       // The schema has the first name, and Kernel Tuner's tools read the second.
       {"times", JsonObject({{"compilation_time", compile},
                             {"compilation", compile},
                             {"benchmark", JsonOf(trial.measure_ms)},
                             {"runtimes", absl::StrCat("[", time, "]")}})},
       {"invalidity", JsonOf(Invalidity(trial.status))},
       {"correctness", trial.ok() ? "1" : "0"},
       {"measurements",
        trial.ok() ? absl::StrCat(R"([{"name": "time", "unit": "ms", "value": )", time, "}]")
                   : "[]"},
       {"objectives", R"(["time"])"},
       {"hone", JsonObject({{"status", JsonOf(std::string(StatusName(trial.status)))},
                            {"reason", JsonOf(trial.reason)},
                            {"margin_ms", JsonOf(trial.margin_ms)},
                            {"samples", JsonOf(trial.samples)},
                            {"elapsed_s", JsonOf(trial.elapsed_s)}})}});
}

}  // namespace

std::string T4Text(const Run& run) {
  std::string text = absl::StrCat(R"({"schema_version": "1.0.0", "metadata": )",
                                  JsonObject({{"timeunit", JsonOf("milliseconds")},
                                              {"problem", JsonOf(run.details.problem)},
                                              {"device", JsonOf(run.details.device)},
                                              {"shape", JsonOf(run.details.shape)}}),
                                  ", \"results\": [");
  for (const Trial& trial : run.trials) {
    absl::StrAppend(&text, &trial == run.trials.data() ? "\n" : ",\n", T4Result(trial));
  }
  text += "\n]}\n";
  return text;
}

std::string CsvText(const Run& run) {
  const std::vector<std::string> parameters = run.ParameterNames();
  std::string text;
  const auto add = [&](const Value& value, bool present = true) {
    if (present) text += CsvCell(value);
    text += ',';
  };
  for (const std::string& name : parameters) add(name);
  absl::StrAppend(&text, absl::StrJoin(kExportedColumns, ","), "\n");
  for (const Trial& trial : run.trials) {
    ForEachValue(trial.config, parameters, [&](size_t, const Value* value) {
      add(value == nullptr ? Value() : *value, value != nullptr);
    });
    add(trial.time_ms, trial.ok());
    add(std::string(StatusName(trial.status)));
    add(trial.margin_ms, trial.ok());
    add(trial.samples, trial.ok());
    for (const double time : {trial.compile_ms, trial.measure_ms, trial.elapsed_s}) add(time);
    add(trial.reason, !trial.reason.empty());
    text.back() = '\n';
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
  return JsonObject({{"context", JsonOf(context)}, {"benchmarks", JsonArrayOf(benchmarks)}}) + "\n";
}

}  // namespace hone
