#ifndef HONE_BENCH_OUTPUT_JSON_OUTPUT_H_
#define HONE_BENCH_OUTPUT_JSON_OUTPUT_H_

#include <cstdint>
#include <initializer_list>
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

// These take JSON text, and names that need no escaping.
std::string JsonArray(const std::vector<std::string>& items);
std::string JsonObject(std::initializer_list<std::pair<std::string_view, std::string_view>> fields);

template <typename T>
std::string JsonArrayOf(const std::vector<T>& items) {
  std::string text = "[";
  for (const T& item : items) text.append(text.size() == 1 ? "" : ", ").append(JsonOf(item));
  text += ']';
  return text;
}

}  // namespace hone

#endif  // HONE_BENCH_OUTPUT_JSON_OUTPUT_H_
