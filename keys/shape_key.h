#ifndef HONE_KEYS_SHAPE_KEY_H_
#define HONE_KEYS_SHAPE_KEY_H_

#include <bit>
#include <compare>
#include <cstdint>
#include <limits>
#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/keys/key_text.h"

namespace hone {

// The next power of two at or above `value`, or the largest integer past the last one. Zero and
// below stay as they are.
constexpr int64_t Bucket(int64_t value) {
  if (value <= 0) return value;
  if (value > (int64_t{1} << 62)) return std::numeric_limits<int64_t>::max();
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(value)));
}

// The shapes that share one decision. The order in which names are added does not matter, and a
// name that is added again takes the new value.
class ShapeKey {
 public:
  // The key of one shape alone. Each of its values has a name and a ToString.
  static ShapeKey Exactly(const auto& shape) {
    ShapeKey key;
    for (const auto& [name, value] : shape) key.AddExact(name, value.ToString());
    return key;
  }

  ShapeKey& AddBucketed(std::string name, int64_t value);
  // For a value that decides which configurations can run at all.
  ShapeKey& AddExact(std::string name, std::string value);

  // By name. A bucket's value is its top.
  std::vector<KeyField> Fields() const;
  // n<=1024 type=f32
  std::string ToString() const;
  static absl::StatusOr<ShapeKey> Parse(std::string_view text);

  // Whether every shape of `other` is one of this key's.
  bool Covers(const ShapeKey& other) const;

  // How many doublings lie between the buckets. An exact value that differs weighs more than any
  // number of them, and keys with different names are infinitely far apart.
  double DistanceTo(const ShapeKey& other) const;

  friend auto operator<=>(const ShapeKey&, const ShapeKey&) = default;
  friend std::ostream& operator<<(std::ostream& out, const ShapeKey& key) {
    return out << key.ToString();
  }
  template <typename H>
  friend H AbslHashValue(H hash, const ShapeKey& key) {
    return H::combine(std::move(hash), key.parts_);
  }

 private:
  std::map<std::string, std::variant<int64_t, std::string>> parts_;
};

}  // namespace hone

#endif  // HONE_KEYS_SHAPE_KEY_H_
