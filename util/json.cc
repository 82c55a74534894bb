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
constexpr size_t kMaxValues = 20'000'000;
constexpr size_t kLongestMessage = 240;

// Takes nlohmann's SAX events.
class TreeBuilder {
 public:
  TreeBuilder(JsonDocument& document, size_t length) : document_(document), length_(length) {}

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
    return Fail(message.substr(message.find("] ") + 2, kLongestMessage));
  }

 private:
  bool Fail(std::string_view cause) {
    document_.status = absl::InvalidArgumentError(absl::StrCat("not valid JSON: ", cause));
    return false;
  }

  bool Add(Json value) {
    if (++count_ > kMaxValues) return Fail(absl::StrCat("the limit is ", kMaxValues, " values"));
    if (open_.empty()) {
      latest_ = &(document_.root = std::move(value));
    } else if (auto* array = std::get_if<Json::Array>(&open_.back()->held)) {
      latest_ = &array->emplace_back(std::move(value));
    } else {
      auto& object = std::get<Json::Object>(open_.back()->held);
      object.push_back({std::move(key_), std::move(value)});
      latest_ = &object.back().value;
    }
    return true;
  }

  bool Open(Json container) {
    if (open_.size() == kMaxDepth) return Fail(absl::StrCat("the limit is ", kMaxDepth, " levels"));
    if (!Add(std::move(container))) return false;
    open_.push_back(latest_);
    return true;
  }

  bool Close() {
    open_.pop_back();
    return true;
  }

  JsonDocument& document_;
  const size_t length_;
  std::vector<Json*> open_;
  Json* latest_ = nullptr;
  std::string key_;
  size_t count_ = 0;
};

std::string WithNullForNonNumbers(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  bool in_string = false;
  while (!text.empty()) {
    size_t skipped = 0;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (!in_string && text.starts_with(word)) skipped = word.size();
    }
    const size_t step = std::min<size_t>(in_string && text[0] == '\\' ? 2 : 1, text.size());
    if (text[0] == '"') in_string = !in_string;
    plain += skipped > 0 ? "null" : text.substr(0, step);
    text.remove_prefix(std::max(skipped, step));
  }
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

JsonDocument ParseJson(std::string_view text) {
  std::string plain;
  if (absl::StrContains(text, "NaN") || absl::StrContains(text, "Infinity")) {
    text = plain = WithNullForNonNumbers(text);
  }
  JsonDocument document;
  TreeBuilder builder(document, text.size());
  nlohmann::json::sax_parse(text.begin(), text.end(), &builder,
                            nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  return document;
}

}  // namespace hone
