#ifndef HONE_RUNTIME_DISPATCH_ROUTE_H_
#define HONE_RUNTIME_DISPATCH_ROUTE_H_

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hone/backends/device.h"
#include "hone/runtime/lookup/word_table.h"
#include "hone/space/value.h"

// A call, worked out so far that launching it only copies numbers.

namespace hone {

inline constexpr size_t kMostArguments = 64;
inline constexpr size_t kMostLaunches = 64;

// Where one argument of one launch comes from.
struct Feed {
  enum class Kind : uint8_t {
    kCallersBuffer,
    kCallersScalar,
    kScalar,
    kLocalMemory,
    kScratch,
    kEmpty,  // Scratch of no bytes, for which any of the call's buffers will do.
    kCallersImage,
    kCallersSampler,
    kSampler,
  };

  Kind kind = Kind::kScalar;
  uint8_t position = 0;  // Among the problem's arguments.
  uint8_t place = 0;     // Among the call's.
  uint8_t size = 0;      // Of a scalar.
  Scalar::Family family = Scalar::Family::kUnknown;

  friend auto operator<=>(const Feed&, const Feed&) = default;
};

struct Step {
  const Kernel* kernel = nullptr;
  std::vector<Feed> feeds;

  friend auto operator<=>(const Step&, const Step&) = default;
};

// The part that many shapes share. It never changes, and lasts as long as its kernels.
struct Route {
  // For the plain case: one step, which takes all the call's arguments and needs no scratch.
  const Kernel* only_kernel = nullptr;
  std::span<const Feed> only_feeds;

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

  uint64_t operator[](size_t index) const { return words_[index]; }

  // These read a Row, or a row that is still in its table.
  static uint64_t Argument(const auto& row, size_t position) { return row[1 + position]; }
  static Dimensions Groups(const auto& row, size_t arguments, size_t step) {
    const uint64_t packed = row[Words(arguments, step)];
    return {static_cast<uint32_t>(packed), static_cast<uint32_t>(packed >> 32),
            static_cast<uint32_t>(row[Words(arguments, step) + 1])};
  }
  void SetGroups(size_t arguments, size_t step, const Dimensions& groups) {
    words_[Words(arguments, step)] = groups[0] | (uint64_t{groups[1]} << 32);
    words_[Words(arguments, step) + 1] = groups[2];
  }

 private:
  std::array<uint64_t, 1 + kMostArguments + 2 * kMostLaunches> words_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_DISPATCH_ROUTE_H_
