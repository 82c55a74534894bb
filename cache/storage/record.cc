#include "hone/cache/storage/record.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "hone/keys/quoting.h"

namespace hone {
namespace {

// JSON has no words for these, so it gets the nearest that every parser accepts.
std::string_view Infinity(Syntax syntax) { return syntax == Syntax::kJson ? "1e999" : "inf"; }
std::string_view NotANumber(Syntax syntax) { return syntax == Syntax::kJson ? "null" : "nan"; }

bool IsNameCharacter(char letter) { return absl::ascii_isalnum(letter) || letter == '_'; }

template <typename Number>
bool ParseWhole(std::string_view word, Number& number) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && end == word.data() + word.size();
}

bool ParseReal(Syntax syntax, std::string_view word, double& number) {
  if (ParseWhole(word, number)) return true;
  const bool negative = word.starts_with('-');
  if (word.substr(negative ? 1 : 0) == Infinity(syntax)) {
    number = (negative ? -1 : 1) * std::numeric_limits<double>::infinity();
    return true;
  }
  number = std::numeric_limits<double>::quiet_NaN();
  return word == NotANumber(syntax);
}

}  // namespace

void RecordWriter::Write(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) {
    Write(*text);
  } else if (const auto* list = value.get_if<Value::List>()) {
    Write(*list);
  } else if (const auto* real = value.get_if<double>()) {
    Write(*real);
  } else {
    text_ += value.ToString();
  }
}

void RecordWriter::Write(const Bindings& bindings) {
  text_ += '{';
  for (const auto& [name, value] : bindings) {
    WriteName(name);
    Write(value);
  }
  text_ += '}';
}

void RecordWriter::Write(const std::string& text) { text_ += Quoted(text); }

void RecordWriter::Write(double number) {
  if (std::isnan(number)) {
    text_ += NotANumber(syntax_);
  } else if (std::isinf(number)) {
    if (number < 0) text_ += '-';
    text_ += Infinity(syntax_);
  } else {
    text_ += Value(number).ToString();
  }
}

void RecordWriter::Separate() {
  if (text_.back() != '{' && text_.back() != '[') text_ += syntax_ == Syntax::kJson ? "," : ", ";
}

void RecordWriter::WriteName(std::string_view name) {
  Separate();
  const bool bare =
      syntax_ == Syntax::kToml && !name.empty() && std::ranges::all_of(name, IsNameCharacter);
  text_ += bare ? std::string(name) : Quoted(name);
  text_ += syntax_ == Syntax::kJson ? ":" : " = ";
}

bool RecordReader::Read(Value& value) {
  const auto read_as = [&]<typename T>(T typed) {
    const bool read = Read(typed);
    value = std::move(typed);
    return read;
  };
  if (rest_.starts_with('"')) return read_as(std::string());
  if (rest_.starts_with('[')) return read_as(Value::List());
  if (rest_.starts_with('t') || rest_.starts_with('f')) return read_as(false);
  const std::string_view word = ReadWord();
  if (int64_t integer = 0; ParseWhole(word, integer)) {
    value = integer;
    return true;
  }
  double real = 0;
  const bool read = ParseReal(syntax_, word, real);
  value = real;
  return read;
}

bool RecordReader::Read(Bindings& bindings) {
  // Exactly enough, unless a text or a list holds one of these marks.
  const std::string_view members = rest_.substr(0, rest_.find('}'));
  size_t count = 1;
  for (size_t at = 0; (at = members.find(',', at)) != std::string_view::npos; ++at) ++count;
  bindings.reserve(std::min(count, kMostNames));
  return ReadItems('{', '}', [&] {
    std::string_view name;
    return bindings.size() < kMostNames && ReadName(name) && Read(bindings[name]);
  });
}

bool RecordReader::Read(std::string& text) {
  std::optional<std::string> bytes = ConsumeQuoted(rest_);
  if (!bytes.has_value()) return false;
  text = *std::move(bytes);
  return true;
}

bool RecordReader::Read(double& number) { return ParseReal(syntax_, ReadWord(), number); }

bool RecordReader::Read(int& number) { return ParseWhole(ReadWord(), number); }

bool RecordReader::Read(bool& truth) {
  const std::string_view word = ReadWord();
  truth = word == "true";
  return truth || word == "false";
}

bool RecordReader::Read(std::array<uint32_t, 3>& size) {
  size_t count = 0;
  const auto read_axis = [&] {
    return count < size.size() && ParseWhole(ReadWord(), size[count++]);
  };
  return ReadItems('[', ']', read_axis) && count == size.size();
}

bool RecordReader::Consume(char mark) {
  if (!rest_.starts_with(mark)) return false;
  rest_.remove_prefix(1);
  if (rest_.starts_with(' ')) rest_.remove_prefix(1);
  return true;
}

bool RecordReader::ReadName(std::string_view& name) {
  if (!rest_.starts_with('"')) {
    name = ReadWord();
  } else {
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"' && rest_[end] != '\\') ++end;
    if (rest_.substr(end).starts_with('"')) {
      name = rest_.substr(1, end - 1);
      rest_.remove_prefix(end + 1);
    } else {
      if (!Read(escaped_name_)) return false;
      name = escaped_name_;
    }
  }
  return syntax_ == Syntax::kJson ? Consume(':') : Consume(' ') && Consume('=');
}

std::string_view RecordReader::ReadWord() {
  const auto* end = std::ranges::find_if(rest_, [](char letter) {
    return letter == ',' || letter == '}' || letter == ']' || letter == ' ';
  });
  const std::string_view word(rest_.begin(), end);
  rest_.remove_prefix(word.size());
  return word;
}

}  // namespace hone
