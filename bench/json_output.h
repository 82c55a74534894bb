#ifndef HONE_BENCH_JSON_OUTPUT_H_
#define HONE_BENCH_JSON_OUTPUT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hone/backends/device_info.h"
#include "hone/cache/trial.h"
#include "hone/space/value.h"

// The pieces of --json output, each as JSON text.

namespace hone {

std::string JsonOf(const Value& value);
std::string JsonOf(const Bindings& bindings);
std::string JsonOf(const Trial& trial);
std::string JsonOf(const DeviceInfo& device);

template <typename T>
std::string JsonOf(const std::optional<T>& item) {
  return item ? JsonOf(*item) : "null";
}

// These take JSON text.
std::string JsonArray(const std::vector<std::string>& items);
std::string JsonObject(const std::vector<std::pair<std::string, std::string>>& fields);

template <typename T>
std::string JsonArrayOf(const std::vector<T>& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const T& item : items) texts.push_back(JsonOf(item));
  return JsonArray(texts);
}

}  // namespace hone

#endif  // HONE_BENCH_JSON_OUTPUT_H_
