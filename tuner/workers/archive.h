#ifndef HONE_TUNER_WORKERS_ARCHIVE_H_
#define HONE_TUNER_WORKERS_ARCHIVE_H_

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "hone/space/expression.h"
#include "hone/space/search_space.h"
#include "hone/space/value.h"

namespace hone {

// Carries values between processes of one machine type. Reading and writing are the same code, so
// they cannot disagree.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view bytes) : reading_(true), input_(bytes) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (Transfer(values), ...);
  }

  // A text that differs between two builds if their encodings of T do: it has the names of the
  // fields, and the sizes of those that are copied as they are.
  template <typename T>
  static std::string LayoutOf() {
    Archive archive;
    archive.describing_ = true;
    T blank = Blank<T>();
    archive(blank);
    return std::move(archive.output_);
  }
  void NoteNames(std::string_view names) {
    if (describing_) output_ += names;
  }

  std::string& output() { return output_; }
  bool ReadWhole() const { return ok_ && input_.empty(); }

 private:
  template <typename T>
  static T Blank() {
    if constexpr (std::is_same_v<T, Expression>) {
      return "0";
    } else if constexpr (std::is_same_v<T, Parameter>) {
      return {"", "0"};
    } else {
      return T();
    }
  }

  void Raw(void* data, size_t size) {
    if (describing_) {
      NoteNames(" " + std::to_string(size));
    } else if (!reading_) {
      output_.append(static_cast<const char*>(data), size);
    } else if (ok_ = ok_ && size <= input_.size(); ok_) {
      input_.remove_prefix(input_.copy(static_cast<char*>(data), size));
    }
  }

  // Every item takes a byte at least, which bounds what damaged input can allocate.
  size_t Count(size_t count) {
    if (describing_) return 1;
    Raw(&count, sizeof(count));
    ok_ = ok_ && (!reading_ || count <= input_.size());
    return ok_ ? count : 0;
  }

  template <typename T>
  void Transfer(T& value) {
    if constexpr (std::is_empty_v<T>) {
      return;
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      Raw(&value, sizeof(value));
    } else {
      Fields(*this, value);
    }
  }

  void Transfer(std::string& text) {
    text.resize(Count(text.size()));
    Raw(text.data(), text.size());
  }

  template <typename T>
  void Transfer(std::vector<T>& items) {
    items.resize(Count(items.size()), Blank<T>());
    for (T& item : items) Transfer(item);
  }

  template <typename T>
  void Transfer(std::optional<T>& item) {
    if (Count(item ? 1 : 0) == 0) return;
    if (!item) item = Blank<T>();
    Transfer(*item);
  }

  template <typename T>
  void Transfer(std::shared_ptr<const T>& item) {
    if (Count(item ? 1 : 0) == 0) return;
    if (reading_ || !item) item = std::make_shared<T>();
    Transfer(const_cast<T&>(*item));  // Changed only if it was made just above.
  }

  template <typename Map>
    requires requires { typename Map::mapped_type; }
  void Transfer(Map& map) {
    using Key = typename Map::key_type;
    using T = typename Map::mapped_type;
    const size_t count = Count(map.size());
    auto entry = map.begin();
    for (size_t index = 0; index < count; ++index, ++entry) {
      Key key = reading_ || describing_ ? Key() : entry->first;
      Transfer(key);
      if (reading_ || describing_) entry = map.emplace(std::move(key), Blank<T>()).first;
      Transfer(entry->second);
    }
  }

  template <typename... Ts>
  void Transfer(std::variant<Ts...>& variant) {
    if (describing_) return (NoteNames(LayoutOf<Ts>() + "|"), ...);
    size_t index = variant.index();
    Transfer(index);
    ok_ = ok_ && index < sizeof...(Ts);
    if (reading_) ((index-- == 0 ? void(variant.template emplace<Ts>()) : void()), ...);
    std::visit([this](auto& alternative) { Transfer(alternative); }, variant);
  }

  void Transfer(Value& value) {
    if (describing_) return NoteNames("Value");  // It holds lists of itself.
    Value::Variant variant = value.variant();
    Transfer(variant);
    if (reading_) value = std::visit([](auto& held) { return Value(std::move(held)); }, variant);
  }

  void Transfer(Expression& expression) {
    std::string text = expression.text();
    std::string origin = expression.origin();
    (*this)(text, origin);
    if (reading_) expression = Expression(std::move(text), std::move(origin));
  }

  void Transfer(absl::Status& status) {
    absl::StatusCode code = status.code();
    std::string text(status.message());
    (*this)(code, text);
    if (reading_) status = absl::Status(code, text);
  }

  bool reading_ = false;
  bool describing_ = false;
  bool ok_ = true;
  std::string_view input_;
  std::string output_;
};

template <typename T>
std::string Serialize(T value) {
  Archive archive;
  archive(value);
  return std::move(archive.output());
}

// False unless the bytes are exactly one T.
template <typename T>
bool Deserialize(std::string_view bytes, T& value) {
  Archive archive(bytes);
  archive(value);
  return archive.ReadWhole();
}

// Names every member of a struct, so that one added later does not compile until it is listed.
#define HONE_ARCHIVE_FIELDS(Type, ...) inline HONE_SHARED_ARCHIVE_FIELDS(Type, __VA_ARGS__)
// The same for a struct whose Fields a header declares.
#define HONE_SHARED_ARCHIVE_FIELDS(Type, ...)      \
  void Fields(Archive& archive, Type& whole) {     \
    auto& [__VA_ARGS__] = whole;                   \
    archive.NoteNames(#Type "(" #__VA_ARGS__ ")"); \
    archive(__VA_ARGS__);                          \
  }

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_ARCHIVE_H_
