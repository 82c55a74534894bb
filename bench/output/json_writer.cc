#include "hone/bench/output/json_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "hone/keys/quoting.h"

namespace hone {
namespace {

// Whether a byte stands for itself in a string.
constexpr auto kIsPlain = [] {
  std::array<bool, 256> plain{};
  for (size_t byte = ' '; byte <= '~'; ++byte) plain[byte] = byte != '"' && byte != '\\';
  return plain;
}();

}  // namespace

std::string JsonWriter::Finish() && {
  text_ += '\n';
  return std::move(text_);
}

void JsonWriter::Object(std::initializer_list<JsonMember> members) {
  Object([&] {
    for (const JsonMember& member : members) {
      WriteName(member.name_);
      member.write_(*this, member.value_);
    }
  });
}

// Most of a document is single marks, so the functions below inline std::string's.
[[gnu::flatten]] void JsonWriter::Append(std::string_view text) {
  if (needs_comma_) text_ += ',';
  if (std::exchange(break_line_, false)) {
    text_ += '\n';
  } else if (needs_comma_ && spaced_) {
    text_ += ' ';
  }
  text_ += text;
  needs_comma_ = true;
}

[[gnu::flatten]] void JsonWriter::WriteName(std::string_view name) {
  WriteString(name);
  text_ += ':';
  if (spaced_) text_ += ' ';
  needs_comma_ = false;
}

[[gnu::flatten]] void JsonWriter::WriteString(std::string_view text) {
  const bool is_plain = std::ranges::all_of(text, [](uint8_t byte) { return kIsPlain[byte]; });
  if (!is_plain) return Append(Quoted(text));
  Append("\"");
  text_.append(text).push_back('"');
}

void JsonWriter::WriteValue(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return WriteString(*text);
  if (const auto* list = value.get_if<Value::List>()) return Write(*list);
  if (const auto* integer = value.get_if<int64_t>()) {
    std::array<char, 24> digits{};
    return Append({digits.begin(), std::to_chars(digits.begin(), digits.end(), *integer).ptr});
  }
  const auto* real = value.get_if<double>();
  Append(real == nullptr || std::isfinite(*real) ? value.ToString() : "null");
}

std::string JsonText(std::initializer_list<JsonMember> members) {
  JsonWriter json;
  json.Object(members);
  return std::move(json).Finish();
}

}  // namespace hone
