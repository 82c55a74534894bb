#include "hone/util/json.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"

namespace hone {
namespace {

constexpr size_t kMaxDepth = 64;
constexpr size_t kMaxValues = 1'000'000;  // In the tree at once.
constexpr size_t kLongestMessage = 240;

// Takes nlohmann's SAX events.
class TreeBuilder {
 public:
  TreeBuilder(JsonDocument& document, size_t length, const JsonSink& sink)
      : document_(document), length_(length), sink_(sink) {}

  bool null() { return Add({}); }
  bool boolean(bool truth) { return Add({truth}); }
  bool number_integer(int64_t integer) { return Add({integer}); }
  bool number_unsigned(uint64_t integer) {
    if (std::in_range<int64_t>(integer)) return Add({static_cast<int64_t>(integer)});
    return Add({static_cast<double>(integer)});
  }
  bool number_float(double real, const std::string& /*text*/) { return Add({real}); }
  bool string(const std::string& text) { return Add({text}); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_array(size_t /*size*/) { return Open({Json::Array()}); }
  bool start_object(size_t /*size*/) { return Open({Json::Object()}); }
  bool end_array() { return Close(); }
  bool end_object() { return Close(); }
  bool key(const std::string& name) {
    key_ = name;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/, const std::exception& error) {
    if (position > length_) document_.unclosed = static_cast<int>(open_.size());
    const std::string_view message = error.what();
    return Fail("not valid JSON: ", message.substr(message.find("] ") + 2, kLongestMessage));
  }

 private:
  static constexpr size_t kItemDepth = 2;

  template <typename... Parts>
  bool Fail(const Parts&... cause) {
    document_.status = absl::InvalidArgumentError(absl::StrCat(cause...));
    return false;
  }

  // Null past the limit.
  Json* Place(Json&& value) {
    if (open_.size() == kItemDepth) count_before_item_ = count_;
    if (++count_ > kMaxValues) {
      Fail("more JSON values than the limit of ", kMaxValues);
      return nullptr;
    }
    if (open_.empty()) return &(document_.root = std::move(value));
    if (auto* array = std::get_if<Json::Array>(&open_.back()->held)) {
      return &array->emplace_back(std::move(value));
    }
    auto& object = std::get<Json::Object>(open_.back()->held);
    object.push_back({std::move(key_), std::move(value)});
    return &object.back().value;
  }

  bool Add(Json&& value) { return Place(std::move(value)) != nullptr && Offer(); }

  bool Open(Json&& container) {
    if (open_.size() == kMaxDepth) return Fail("nested deeper than the limit of ", kMaxDepth);
    open_.push_back(Place(std::move(container)));
    return open_.back() != nullptr;
  }

  bool Close() {
    open_.pop_back();
    return Offer();
  }

  // Offers the value that has just ended to the sink, if it is an item.
  bool Offer() {
    if (open_.size() != kItemDepth || !sink_ || document_.root.members().empty()) return true;
    auto* array = std::get_if<Json::Array>(&open_.back()->held);
    auto* object = std::get_if<Json::Object>(&open_.back()->held);
    const absl::StatusOr<bool> taken =
        array != nullptr ? sink_(document_.root, "", array->back())
                         : sink_(document_.root, object->back().key, object->back().value);
    document_.status = taken.status();
    if (taken.value_or(false)) {
      array != nullptr ? array->pop_back() : object->pop_back();
      count_ = count_before_item_;
    }
    return taken.ok();
  }

  JsonDocument& document_;
  const size_t length_;
  const JsonSink& sink_;
  std::vector<Json*> open_;
  std::string key_;
  size_t count_ = 0;
  size_t count_before_item_ = 0;
};

// The length of the string or comment that starts `text`, or else 1.
size_t TokenLength(std::string_view text) {
  size_t last = 0;
  if (text[0] == '"') {
    for (last = 1; last < text.size() && text[last] != '"';) last += text[last] == '\\' ? 2 : 1;
  } else if (text.starts_with("//")) {
    last = text.find('\n');
  } else if (text.starts_with("/*")) {
    last = std::min(text.find("*/", 2), text.size()) + 1;
  }
  return std::min(last, text.size() - 1) + 1;
}

std::string WithNullForNonNumbers(std::string_view text) {
  std::string plain;
  plain.reserve(text.size() + text.size() / 3);
  size_t copied = 0;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    size_t length = 0;
    if (rest[0] == 'N' || rest[0] == 'I' || rest[0] == '-') {
      for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (rest.starts_with(word)) length = word.size();
      }
    }
    if (length > 0) {
      plain.append(text, copied, at - copied) += "null";
      copied = at + length;
    }
    at += length > 0 ? length : TokenLength(rest);
  }
  plain.append(text, copied);
  return plain;
}

}  // namespace

std::optional<double> Json::number() const {
  if (const auto* integer = get_if<int64_t>()) return static_cast<double>(*integer);
  if (const auto* real = get_if<double>()) return *real;
  if (double real = 0; absl::SimpleAtod(text(), &real) && std::isfinite(real)) return real;
  return {};
}

std::string_view Json::text() const {
  const auto* string = get_if<std::string>();
  return string == nullptr ? std::string_view() : *string;
}

const Json::Array& Json::items() const {
  static const Array kNone;
  return get_if<Array>() == nullptr ? kNone : *get_if<Array>();
}

const Json::Object& Json::members() const {
  static const Object kNone;
  return get_if<Object>() == nullptr ? kNone : *get_if<Object>();
}

const Json& Json::operator[](std::string_view key) const {
  static const Json kNull;
  const auto found = std::ranges::find(members(), key, &Member::key);
  return found == members().end() ? kNull : found->value;
}

JsonDocument ParseJson(std::string_view text, const JsonSink& sink) {
  std::string plain;
  if (absl::StrContains(text, "NaN") || absl::StrContains(text, "Infinity")) {
    text = plain = WithNullForNonNumbers(text);
  }
  JsonDocument document;
  TreeBuilder builder(document, text.size(), sink);
  nlohmann::json::sax_parse(text.begin(), text.end(), &builder,
                            nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  return document;
}

}  // namespace hone
