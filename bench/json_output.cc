#include "hone/bench/json_output.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"

namespace hone {

std::string JsonOf(const Value& value) {
  return std::visit(
      []<typename T>(const T& held) {
        if constexpr (std::is_same_v<T, Value::List>) {
          return JsonArrayOf(held);
        } else {
          // A compiler's log may hold any bytes.
          return nlohmann::json(held).dump(-1, ' ', false,
                                           nlohmann::json::error_handler_t::replace);
        }
      },
      value.variant());
}

std::string JsonOf(const Bindings& bindings) {
  std::vector<std::pair<std::string, std::string>> fields;
  for (const auto& [name, value] : bindings) fields.emplace_back(name, JsonOf(value));
  return JsonObject(fields);
}

std::string JsonOf(const Trial& trial) {
  std::vector<std::pair<std::string, std::string>> fields = {
      {"config", JsonOf(trial.config)},
      {"status", JsonOf(std::string(StatusName(trial.status)))},
      {"time_ms", trial.ok() ? JsonOf(trial.time_ms) : "null"}};
  if (trial.ok()) {
    fields.emplace_back("margin_ms", JsonOf(trial.margin_ms));
    fields.emplace_back("samples", JsonOf(trial.samples));
  } else {
    fields.emplace_back("reason", JsonOf(trial.reason));
  }
  fields.emplace_back("compile_ms", JsonOf(trial.compile_ms));
  fields.emplace_back("measure_ms", JsonOf(trial.measure_ms));
  fields.emplace_back("elapsed_s", JsonOf(trial.elapsed_s));
  return JsonObject(fields);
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

std::string JsonObject(const std::vector<std::pair<std::string, std::string>>& fields) {
  const auto format = [](std::string* out, const auto& field) {
    absl::StrAppend(out, JsonOf(field.first), ": ", field.second);
  };
  return absl::StrCat("{", absl::StrJoin(fields, ", ", format), "}");
}

}  // namespace hone
