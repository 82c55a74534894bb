#include "hone/problem/inputs.h"

#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "hone/problem/argument_value.h"
#include "hone/util/errors.h"
#include "hone/util/parallel.h"

namespace hone {
namespace {

// SplitMix64's finaliser. A function of the index alone gives the same data with any standard
// library, and is several times quicker than <random>.
uint64_t Scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

using Range = std::array<double, 2>;

void FillRandom(const Argument& input, const Range& range, std::span<std::byte> to) {
  const uint64_t seed = SeedOf(input);
  const double step = (range[1] - range[0]) * 0x1p-53;
  VisitType(input.type, [&]<typename T>(T) {
    ForEachRange(to.size() / sizeof(T), [&](size_t first, size_t end) {
      for (size_t index = first; index < end; ++index) {
        T element;
        const auto bits = static_cast<int64_t>(RandomBits(seed, index) >> 11);
        const double offset = static_cast<double>(bits) * step;
        if constexpr (std::is_integral_v<T>) {
          element = static_cast<T>(static_cast<uint64_t>(static_cast<int64_t>(range[0])) +
                                   static_cast<uint64_t>(offset));
        } else {
          element = static_cast<T>(range[0] + offset);
        }
        std::memcpy(&to[index * sizeof(T)], &element, sizeof(T));
      }
    });
  });
}

Range DefaultRange(const Argument& input) {
  if (IsFloat(input.type)) return {0, 1};
  if (input.type == ElementType::kBool) return {0, 2};
  if (input.type == ElementType::kBytes) return {0, 256};
  if (!input.image || !input.image->type.format.is_normalized()) return {0, 100};
  const ImageFormat& format = input.image->type.format;
  return {format.channel >= ChannelType::kSnorm8 ? -format.one() : 0, format.one() + 1};
}

bool Fits(const Range& range, ElementType type) {
  const auto [low, high] = range;
  std::array<char, sizeof(double)> element;
  if (!std::isfinite(high - low) || low >= high || !StoreElement(type, low, element.data()).ok()) {
    return false;
  }
  // A double cannot hold the last value of these.
  if (type == ElementType::kUint64 || type == ElementType::kInt64) {
    return high == std::trunc(high) && high <= (type == ElementType::kUint64 ? 0x1p64 : 0x1p63);
  }
  return StoreElement(type, IsFloat(type) ? high : high - 1, element.data()).ok();
}

}  // namespace

absl::StatusOr<Range> RandomRange(const Argument& input, const Bindings& constants) {
  Range range = input.random.value_or(DefaultRange(input));
  if (input.random_range) {
    const absl::StatusOr<Value> ends = input.random_range->Evaluate(constants);
    if (!ends.ok()) return ends.status();
    const auto* list = ends->get_if<Value::List>();
    if (list == nullptr || list->size() != 2)
      return input.random_range->Error("must be [low, high]");
    range = {list->front().AsNumber().value_or(NAN), list->back().AsNumber().value_or(NAN)};
  }
  if (Fits(range, input.type)) return range;
  return At(input.origin,
            absl::InvalidArgumentError(absl::StrCat(
                "argument ", input.name, ": random must be [low, high], with low < high and both ",
                "within the type, but is [", range[0], ", ", range[1], "]")));
}

uint64_t RandomBits(uint64_t seed, uint64_t index) {
  return Scramble(seed + index * 0x9E3779B97F4A7C15);
}

uint64_t SeedOf(const Argument& input) {
  if (input.seed) return Scramble(*input.seed);
  uint64_t seed = 0;
  for (const char letter : input.name) seed = Scramble(seed + static_cast<uint8_t>(letter));
  return seed;
}

absl::Status CheckDataSize(const Argument& buffer, const std::string& data, uint64_t bytes) {
  if (data.size() == bytes) return absl::OkStatus();
  const size_t size = SizeOf(buffer.type);
  return At(buffer.origin, absl::InvalidArgumentError(absl::StrCat(
                               "argument ", buffer.name, ": its data has ", data.size() / size,
                               " elements, but its length at this shape is ", bytes / size)));
}

absl::Status FillInput(const Argument& input, const Bindings& constants, std::span<std::byte> to) {
  if (input.value) return FillByValue(input, constants, to);
  if (to.empty()) return absl::OkStatus();
  const absl::StatusOr<Range> range = RandomRange(input, constants);
  if (range.ok()) FillRandom(input, *range, to);
  return range.status();
}

}  // namespace hone
