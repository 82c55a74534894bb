#include "hone/problem/inputs.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

// SplitMix64's finaliser. A function of the index alone gives the same data with any standard
// library, and is several times quicker than <random>.
uint64_t Scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

void FillRandom(const Argument& input, std::span<std::byte> to) {
  const uint64_t seed = SeedOf(input);
  const std::array<double, 2> range = RandomRange(input);
  const double step = (range[1] - range[0]) * 0x1p-53;
  VisitType(input.type, [&]<typename T>(T element) {
    for (size_t index = 0; index < to.size() / sizeof(T); ++index) {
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
}

}  // namespace

std::array<double, 2> RandomRange(const Argument& input) {
  return input.random.value_or(std::array{0.0, IsFloat(input.type) ? 1.0 : 100.0});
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
  if (!input.value) {
    FillRandom(input, to);
    return absl::OkStatus();
  }
  const size_t size = SizeOf(input.type);
  return input.value->EvaluateEach(
      constants, "i", static_cast<int64_t>(to.size() / size),
      [&](int64_t index, const Value& value) {
        const absl::Status status = StoreElement(input.type, value, &to[index * size]);
        if (status.ok()) return status;
        return input.value->Error(absl::StrCat("at i = ", index, ", ", status.message()));
      });
}

}  // namespace hone
