#include "hone/bench/output/json_output.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/keys/quoting.h"

namespace hone {

std::string JsonOf(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return Quoted(*text);
  if (const auto* list = value.get_if<Value::List>()) return JsonArrayOf(*list);
  const auto* real = value.get_if<double>();
  return real == nullptr || std::isfinite(*real) ? value.ToString() : "null";
}

std::string JsonOf(const Bindings& bindings) {
  std::string text = "{";
  for (const auto& [name, value] : bindings) {
    absl::StrAppend(&text, text.size() == 1 ? "" : ", ", Quoted(name), ": ", JsonOf(value));
  }
  text += '}';
  return text;
}

std::string JsonOf(const Trial& trial) {
  const std::string outcome =
      trial.ok() ? absl::StrCat(JsonOf(trial.time_ms), R"(, "margin_ms": )",
                                JsonOf(trial.margin_ms), R"(, "samples": )", trial.samples)
                 : absl::StrCat(R"(null, "reason": )", Quoted(trial.reason));
  return absl::StrCat(R"({"config": )", JsonOf(trial.config), R"(, "status": ")",
                      StatusName(trial.status), R"(", "time_ms": )", outcome, R"(, "compile_ms": )",
                      JsonOf(trial.compile_ms), R"(, "measure_ms": )", JsonOf(trial.measure_ms),
                      R"(, "elapsed_s": )", JsonOf(trial.elapsed_s), "}");
}

std::string JsonOf(const DeviceInfo& device) {
  return JsonOf(Bindings{{"api", std::string(ApiName(device.adapter.api))},
                         {"index", device.index},
                         {"name", device.adapter.name},
                         {"vendor", device.adapter.vendor},
                         {"driver", device.adapter.driver},
                         {"is_cpu", device.kind == DeviceKind::kCpu},
                         {"memory_bytes", device.memory_bytes},
                         {"max_group_size", device.limits.max_group_size},
                         {"local_memory_bytes", device.limits.local_memory_bytes},
                         {"subgroup_size", device.limits.subgroup_size}});
}

std::string JsonArray(const std::vector<std::string>& items) {
  return absl::StrCat("[", absl::StrJoin(items, ", "), "]");
}

std::string JsonObject(
    std::initializer_list<std::pair<std::string_view, std::string_view>> fields) {
  size_t size = 2;
  for (const auto& [name, json] : fields) size += name.size() + json.size() + 6;
  std::string text = "{";
  text.reserve(size);
  for (const auto& [name, json] : fields) {
    absl::StrAppend(&text, text.size() == 1 ? "\"" : ", \"", name, "\": ", json);
  }
  text += '}';
  return text;
}

}  // namespace hone
