#include "hone/bench/output/json_output.h"

#include "hone/cache/trial_fields.h"

namespace hone {

void WriteJson(JsonWriter& json, TrialStatus status) { json.Write(StatusName(status)); }

void WriteJson(JsonWriter& json, const SpecializationIds& shader) {
  json.Object({{"source", shader.source}, {"ids", shader.ids}});
}

void WriteJson(JsonWriter& json, const Trial& trial) {
  json.Object([&] {
    ForEachField(trial, [&](const TrialField& field, const auto& value) {
      if (field.IsShown(trial, value)) {
        json.Member(field.name, value);
      } else if (field.name == "time_ms") {
        json.Member(field.name, nullptr);
      }
    });
  });
}

void WriteJson(JsonWriter& json, const DeviceInfo& device) {
  json.Object({{"api", ApiName(device.adapter.api)},
               {"driver", device.adapter.driver},
               {"index", device.index},
               {"is_cpu", device.kind == DeviceKind::kCpu},
               {"local_memory_bytes", device.limits.local_memory_bytes},
               {"max_group_size", device.limits.max_group_size},
               {"memory_bytes", device.memory_bytes},
               {"name", device.adapter.name},
               {"subgroup_size", device.limits.subgroup_size},
               {"vendor", device.adapter.vendor}});
}

}  // namespace hone
