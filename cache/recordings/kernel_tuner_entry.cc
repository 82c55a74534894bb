#include <algorithm>

#include "hone/cache/recordings/json_entry.h"

namespace hone {

absl::StatusOr<JsonEntry> ReadKernelTunerLine(const Json& line,
                                              const std::vector<std::string>& names) {
  JsonEntry entry = {.outcome = line["__error__"].text()};
  if (entry.outcome.empty()) entry.outcome = WordIn(line["time"]);
  if (entry.outcome.empty()) entry.outcome = "correct";
  Trial& trial = entry.trial;
  trial.config.reserve(names.size());
  for (const std::string& name : names) {
    const Json& value = line[name];
    if (value.is_null() && std::ranges::count(line.members(), name, &Json::Member::key) == 0) {
      return Invalid("the parameter ", name, " has no value");
    }
    trial.config[name] = ParameterValue(value);
  }
  const Samples samples = Summarise(line["times"]);
  trial.time_ms = line["time"].number().value_or(samples.mean);
  trial.margin_ms = samples.margin;
  trial.samples = samples.count;
  trial.compile_ms = NumberIn(line["compile_time"]);
  trial.measure_ms = NumberIn(line["benchmark_time"]) + NumberIn(line["verification_time"]);
  entry.overhead_ms = NumberIn(line["strategy_time"]) + NumberIn(line["framework_time"]);
  return entry;
}

}  // namespace hone
