#ifndef HONE_UTIL_JSON_H_
#define HONE_UTIL_JSON_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace hone {

// A JSON value, so that only one file compiles the parser. Objects keep their author's order.
struct Json {
  struct Member;
  using Array = std::vector<Json>;
  using Object = std::vector<Member>;

  std::variant<std::monostate, bool, int64_t, double, std::string, Array, Object> held;

  template <typename T>
  const T* get_if() const {
    return std::get_if<T>(&held);
  }
  bool is_null() const { return held.index() == 0; }
  // Also from a string that holds one, as some tools write them.
  std::optional<double> number() const;
  // These are empty for a value of another type.
  std::string_view text() const;
  const Array& items() const;
  const Object& members() const;
  // The member, or else null.
  const Json& operator[](std::string_view key) const;

  // As a type that can be a boolean, a number, a string or a list of its own kind.
  template <typename Value>
  std::optional<Value> As() const {
    if (const auto* truth = get_if<bool>()) return Value(*truth);
    if (const auto* integer = get_if<int64_t>()) return Value(*integer);
    if (const auto* real = get_if<double>()) return Value(*real);
    if (const auto* string = get_if<std::string>()) return Value(*string);
    if (get_if<Array>() == nullptr) return {};
    std::vector<Value> list;
    for (const Json& item : items()) {
      std::optional<Value> value = item.As<Value>();
      if (!value) return {};
      list.push_back(*std::move(value));
    }
    return Value(std::move(list));
  }
};

struct Json::Member {
  std::string key;
  Json value;
};

struct JsonDocument {
  Json root;            // After an error, what came before it.
  absl::Status status;  // kInvalidArgument, with the line.
  // If the only error is that the text ends early: how many arrays and objects are still open.
  int unclosed = 0;
};

// Is offered each item of a member of the root, with its key if it has one, as soon as it is whole.
// `root` is all that has been read, so its last member is the one in question. An item that it
// takes, by returning true, stays out of the tree. An error ends the parse.
using JsonSink =
    std::function<absl::StatusOr<bool>(const Json& root, std::string_view key, const Json& item)>;

// Also takes comments, and as null the NaN and Infinity that Python writes.
JsonDocument ParseJson(std::string_view text, const JsonSink& sink = nullptr);

}  // namespace hone

#endif  // HONE_UTIL_JSON_H_
