#include "hone/tuner/verify/poison.h"

#include <array>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace hone {
namespace {

template <typename T>
T PatternAt(uint32_t pattern, size_t index) {
  const uint64_t bits = (pattern * 0x1'0000'0001ULL) >> (index * sizeof(T) % 4 * 8);
  T element;
  std::memcpy(&element, &bits, sizeof(T));
  return element;
}

}  // namespace

std::vector<bool> FindPattern(ElementType type, Bytes elements, uint32_t pattern) {
  std::vector<bool> found;
  VisitType(type, [&]<typename T>(T) {
    const size_t count = elements.size() / sizeof(T);
    for (size_t index = 0; index < count; ++index) {
      const auto filler = PatternAt<std::array<std::byte, sizeof(T)>>(pattern, index);
      if (std::memcmp(&elements[index * sizeof(T)], filler.data(), sizeof(T)) != 0) continue;
      found.resize(count);
      found[index] = true;
    }
  });
  return found;
}

std::optional<std::vector<std::byte>> SpecialPoison(const Expectation& expectation) {
  return VisitType(
      expectation.output->type, [&]<typename T>(T) -> std::optional<std::vector<std::byte>> {
        const size_t count = expectation.expected.size() / sizeof(T);
        const auto goes_unseen = [&](size_t index) {
          if constexpr (std::is_integral_v<T>) {
            return expectation.Passes(index, PatternAt<T>(kPoison, index));
          } else {
            return std::isnan(NumberAt<T>(expectation.expected, index));
          }
        };
        size_t index = 0;
        while (index < count && !goes_unseen(index)) ++index;
        if (index == count) return std::nullopt;
        std::vector<std::byte> contents(expectation.expected.size());
        for (index = 0; index < count; ++index) {
          SetElement(contents, index, goes_unseen(index) ? T{} : PatternAt<T>(kPoison, index));
        }
        return contents;
      });
}

}  // namespace hone
