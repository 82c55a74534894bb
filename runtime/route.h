#ifndef HONE_RUNTIME_ROUTE_H_
#define HONE_RUNTIME_ROUTE_H_

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "hone/backends/device.h"
#include "hone/runtime/word_table.h"
#include "hone/space/value.h"

// A call, worked out so far that launching it only copies numbers.

namespace hone {

inline constexpr size_t kMostArguments = 64;
inline constexpr size_t kMostLaunches = 64;

// Where one argument of one launch comes from.
struct Feed {
  enum class Kind : uint8_t { kCallersBuffer, kCallersScalar, kScalar, kLocalMemory, kScratch };

  Kind kind = Kind::kScalar;
  uint8_t position = 0;  // Among the problem's arguments.
  uint8_t place = 0;     // Among the call's.
  uint8_t size = 0;      // Of a scalar.

  friend auto operator<=>(const Feed&, const Feed&) = default;
};

struct Step {
  const Kernel* kernel = nullptr;
  std::vector<Feed> feeds;

  friend auto operator<=>(const Step&, const Step&) = default;
};

// The part that many shapes share. It never changes, and lasts as long as its dispatcher.
struct Route {
  std::vector<Step> steps;
  std::vector<uint8_t> scratch;  // Positions among the problem's arguments.
  bool is_provisional = false;   // A search may yet give these shapes a better one.
  Bindings config;
};

// The part that is one shape's own, as a WordTable keeps it: the route's address, Plan::arguments,
// and two words with the numbers of workgroups for each step.
class Row {
 public:
  static constexpr size_t Words(size_t arguments, size_t steps) {
    return 1 + arguments + 2 * steps;
  }

  const Route& route() const { return *PointerIn<const Route>(words_[0]); }
  uint64_t* words() { return words_.data(); }
  uint64_t* arguments() { return &words_[1]; }
  const uint64_t* arguments() const { return &words_[1]; }

  Dimensions Groups(size_t arguments, size_t step) const {
    const uint64_t* packed = &words_[Words(arguments, step)];
    return {static_cast<uint32_t>(packed[0]), static_cast<uint32_t>(packed[0] >> 32),
            static_cast<uint32_t>(packed[1])};
  }
  void SetGroups(size_t arguments, size_t step, const Dimensions& groups) {
    words_[Words(arguments, step)] = groups[0] | (uint64_t{groups[1]} << 32);
    words_[Words(arguments, step) + 1] = groups[2];
  }

 private:
  std::array<uint64_t, 1 + kMostArguments + 2 * kMostLaunches> words_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_ROUTE_H_
