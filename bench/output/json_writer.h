#ifndef HONE_BENCH_OUTPUT_JSON_WRITER_H_
#define HONE_BENCH_OUTPUT_JSON_WRITER_H_

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "hone/space/name_map.h"
#include "hone/space/value.h"

namespace hone {

class JsonWriter;

// A name and a reference to its value, for JsonWriter::Object. It must not outlive its expression.
class JsonMember {
 public:
  template <typename T>
  JsonMember(std::string_view name, const T& value);

 private:
  friend class JsonWriter;

  std::string_view name_;
  const void* value_;
  void (*write_)(JsonWriter&, const void*);
};

// A number that is already formatted, such as an integer that no int64_t holds.
struct JsonNumber {
  std::string_view digits;
};

// Writes JSON straight into one string, with no tree in between, so a million trials take no more
// memory than their text. It places every comma, bracket and quote itself.
class JsonWriter {
 public:
  enum class Style : uint8_t {
    kSpaced,   // On one line, with a space after each comma and colon.
    kCompact,  // With no spaces.
  };

  explicit JsonWriter(Style style = Style::kSpaced) : spaced_(style == Style::kSpaced) {}

  // The text, with a line break at its end.
  std::string Finish() &&;

  // Takes a number, a boolean, a string, nullptr, a Value, a function of a JsonWriter& that writes
  // one value, or a type that has a WriteJson(JsonWriter&, const T&) in its own namespace. Also
  // takes an optional, a range or a NameMap of those. A number that is not finite becomes null.
  template <typename T>
  void Write(const T& value) {
    if constexpr (std::is_null_pointer_v<T>) {
      Append("null");
    } else if constexpr (std::same_as<T, JsonNumber>) {
      Append(value.digits);
    } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, Value>) {
      WriteValue(value);
    } else if constexpr (std::convertible_to<const T&, std::string_view>) {
      WriteString(value);
    } else if constexpr (std::invocable<const T&, JsonWriter&>) {
      value(*this);
    } else if constexpr (std::ranges::range<const T>) {
      Array(value, [this](const auto& item) { Write(item); });
    } else {
      WriteJson(*this, value);
    }
  }
  template <typename T>
  void Write(const std::optional<T>& value) {
    value ? Write(*value) : Write(nullptr);
  }
  template <typename T>
  void Write(const NameMap<T>& values) {
    Object([&] {
      for (const auto& [name, value] : values) Member(name, value);
    });
  }

  void Object(std::initializer_list<JsonMember> members);
  // For members that depend on the data. `write_members` calls Member for each.
  void Object(const std::invocable auto& write_members) { Enclose('{', write_members, '}'); }
  template <typename T>
  void Member(std::string_view name, const T& value) {
    WriteName(name);
    Write(value);
  }

  // `write_item` is called with each item, and writes one value or none.
  void Array(const std::ranges::range auto& items, const auto& write_item) {
    Array([&] {
      for (const auto& item : items) write_item(item);
    });
  }
  void Array(const std::invocable auto& write_items) { Enclose('[', write_items, ']'); }

  // Starts the next value on a new line.
  void BreakLine() { break_line_ = true; }

 private:
  void Enclose(char open, const auto& write_contents, char close) {
    Append({&open, 1});
    needs_comma_ = false;
    write_contents();
    text_ += close;
    needs_comma_ = true;
  }
  // Adds the start of a value, after the separator that is due.
  void Append(std::string_view text);
  void WriteName(std::string_view name);
  void WriteString(std::string_view text);
  void WriteValue(const Value& value);

  const bool spaced_;
  std::string text_;
  bool needs_comma_ = false;
  bool break_line_ = false;
};

template <typename T>
JsonMember::JsonMember(std::string_view name, const T& value)
    : name_(name),
      value_(&value),
      write_([](JsonWriter& json, const void* held) { json.Write(*static_cast<const T*>(held)); }) {
}

// As a member's value: an array for which `write_item(json, item)` writes each item.
auto JsonArray(const std::ranges::range auto& items, auto write_item) {
  return [&items, write_item](JsonWriter& json) {
    json.Array(items, [&](const auto& item) { write_item(json, item); });
  };
}

// A whole document of one object, with a line break at its end.
std::string JsonText(std::initializer_list<JsonMember> members);

}  // namespace hone

#endif  // HONE_BENCH_OUTPUT_JSON_WRITER_H_
