#ifndef HONE_BENCH_OUTPUT_JSON_OUTPUT_H_
#define HONE_BENCH_OUTPUT_JSON_OUTPUT_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hone/backends/device_info.h"
#include "hone/bench/output/json_writer.h"
#include "hone/cache/trial.h"

// The objects that several commands' --json output shares. JsonWriter::Write finds these itself.

namespace hone {

void WriteJson(JsonWriter& json, TrialStatus status);
void WriteJson(JsonWriter& json, const Trial& trial);
void WriteJson(JsonWriter& json, const DeviceInfo& device);

// For the commands that still build their output from pieces of JSON text.
std::string JsonOf(const auto& value) {
  JsonWriter json;
  json.Write(value);
  std::string text = std::move(json).Finish();
  text.pop_back();
  return text;
}
std::string JsonArrayOf(const auto& items) { return JsonOf(items); }
inline std::string JsonArray(const std::vector<std::string>& items) {
  return JsonOf(
      JsonArray(items, [](JsonWriter& json, const auto& text) { json.Write(JsonNumber{text}); }));
}
inline std::string JsonObject(
    std::initializer_list<std::pair<std::string_view, std::string_view>> members) {
  return JsonOf([&](JsonWriter& json) {
    json.Object([&] {
      for (const auto& [name, text] : members) json.Member(name, JsonNumber{text});
    });
  });
}

}  // namespace hone

#endif  // HONE_BENCH_OUTPUT_JSON_OUTPUT_H_
