#ifndef HONE_CACHE_STORAGE_RECORD_H_
#define HONE_CACHE_STORAGE_RECORD_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hone/space/value.h"

// One-line records in JSON or TOML. The reader takes only what the writer makes, and fills structs
// directly, with no tree in between: that is what lets a long journal open quickly.
//
// A struct takes part through one function that serves both directions:
//
//   template <RecordOf<Choice> C>
//   void VisitFields(C& choice, auto& field) {
//     field("config", choice.config);
//     field("time_ms", choice.time_ms);
//   }
//
// A field that has its type's zero value is left out.

namespace hone {

enum class Syntax : uint8_t { kJson, kToml };

template <typename T, typename Struct>
concept RecordOf = std::is_same_v<std::remove_const_t<T>, Struct>;

class RecordWriter {
 public:
  explicit RecordWriter(Syntax syntax) : syntax_(syntax) {}

  std::string Take() && { return std::move(text_); }

  void Write(const Value& value);
  void Write(const Bindings& bindings);
  void Write(const std::string& text);
  void Write(double number);
  void Write(int number) { Write(Value(number)); }
  void Write(bool truth) { Write(Value(truth)); }
  void Write(const std::array<uint32_t, 3>& size) { Write(Value::List(size.begin(), size.end())); }

  template <typename T>
  void Write(const std::optional<T>& value) {
    if (value.has_value()) Write(*value);
  }

  template <typename T>
  void Write(const std::vector<T>& items) {
    text_ += '[';
    for (const T& item : items) {
      Separate();
      Write(item);
    }
    text_ += ']';
  }

  template <typename Struct>
  void Write(const Struct& record) {
    auto field = [this]<typename T>(std::string_view name, const T& value) {
      if (value == T{}) return;
      WriteName(name);
      Write(value);
    };
    text_ += '{';
    VisitFields(record, field);
    text_ += '}';
  }

 private:
  void Separate();
  void WriteName(std::string_view name);

  Syntax syntax_;
  std::string text_;
};

// Each Read fills a value that starts at zero, and says whether the text had that type.
class RecordReader {
 public:
  RecordReader(Syntax syntax, std::string_view text) : syntax_(syntax), rest_(text) {}

  // The innermost field that could not be read, or that its struct does not have.
  const std::string& bad_field() const { return bad_field_; }

  bool Read(Value& value);
  bool Read(Bindings& bindings);
  bool Read(std::string& text);
  bool Read(double& number);
  bool Read(int& number);
  bool Read(bool& truth);
  bool Read(std::array<uint32_t, 3>& size);

  template <typename T>
  bool Read(std::optional<T>& value) {
    return Read(value.emplace());
  }

  template <typename T>
  bool Read(std::vector<T>& items) {
    return ReadItems('[', ']', [&] { return Read(items.emplace_back()); });
  }

  template <typename Struct>
  bool Read(Struct& record) {
    return ReadItems('{', '}', [&] {
      std::string_view name;
      if (!ReadName(name)) return false;
      bool known = false;
      bool read = false;
      auto field = [&](std::string_view candidate, auto& value) {
        if (known || candidate != name) return;
        known = true;
        name = candidate;
        read = Read(value);
      };
      VisitFields(record, field);
      if (!read && bad_field_.empty()) bad_field_ = name;
      return read;
    });
  }

 private:
  static constexpr int kDeepestNesting = 300;
  static constexpr size_t kMostNames = 4096;

  bool ReadItems(char open, char close, const auto& read_item) {
    if (!Consume(open) || ++depth_ > kDeepestNesting) return false;
    for (bool first = true; !Consume(close); first = false) {
      if ((!first && !Consume(',')) || !read_item()) return false;
    }
    --depth_;
    return true;
  }

  bool Consume(char mark);
  // The name lasts until the next is read.
  bool ReadName(std::string_view& name);
  std::string_view ReadWord();

  Syntax syntax_;
  std::string_view rest_;
  int depth_ = 0;
  std::string bad_field_;
  std::string escaped_name_;
};

template <typename T>
std::string RecordText(Syntax syntax, const T& value) {
  RecordWriter writer(syntax);
  writer.Write(value);
  return std::move(writer).Take();
}

}  // namespace hone

#endif  // HONE_CACHE_STORAGE_RECORD_H_
