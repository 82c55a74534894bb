#include "hone/tuner/verify/comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace hone {
namespace {

constexpr size_t kScaleSamples = 4099;  // A prime, to keep out of step with rows.

template <typename T>
T ElementAt(Bytes bytes, size_t index) {
  T element;
  std::memcpy(&element, bytes.data() + index * sizeof(T), sizeof(T));
  return element;
}

template <typename T>
T PatternAt(uint32_t pattern, size_t index) {
  const uint64_t bits = (pattern * 0x1'0000'0001ULL) >> (index * sizeof(T) % 4 * 8);
  T element;
  std::memcpy(&element, &bits, sizeof(T));
  return element;
}

template <typename T>
bool Passes(T actual, T expected, Bounds bounds) {
  if (actual == expected) return true;
  const auto wanted = static_cast<double>(expected);
  const double allowed = bounds.absolute + bounds.relative * std::abs(wanted);
  if constexpr (std::is_integral_v<T>) {
    // Not in doubles, which cannot tell large neighbours apart.
    return static_cast<double>(static_cast<uint64_t>(std::max(actual, expected)) -
                               static_cast<uint64_t>(std::min(actual, expected))) <= allowed;
  } else {
    const auto got = static_cast<double>(actual);
    if (!std::isfinite(wanted)) return std::isnan(wanted) && std::isnan(got);
    return std::abs(got - wanted) <= allowed;
  }
}

// Wide enough for a sum of millions of terms in another order, and far below a missing term.
double DefaultRelative(ElementType type) {
  if (type == ElementType::kFloat16) return 1e-2;
  if (type == ElementType::kFloat32) return 1e-4;
  return type == ElementType::kFloat64 ? 1e-10 : 0;
}

// The median magnitude, which one huge element does not move. An element that is small because
// its terms cancel has the rounding error of a typical one.
double TypicalMagnitude(ElementType type, Bytes elements) {
  return VisitType(type, [&]<typename T>(T) {
    const size_t count = elements.size() / sizeof(T);
    std::vector<double> magnitudes;
    for (const size_t step : {(count / kScaleSamples) | 1, size_t{1}}) {
      for (size_t index = 0; index < count && magnitudes.size() < 2 * kScaleSamples;
           index += step) {
        const double magnitude = std::abs(static_cast<double>(ElementAt<T>(elements, index)));
        if (magnitude > 0 && std::isfinite(magnitude)) magnitudes.push_back(magnitude);
      }
      if (!magnitudes.empty()) break;
    }
    if (magnitudes.empty()) return 0.0;
    const auto middle = magnitudes.begin() + (std::ssize(magnitudes) - 1) / 2;
    std::ranges::nth_element(magnitudes, middle);
    return *middle;
  });
}

std::string Show(ElementType type, Bytes elements, size_t index) {
  const Value value = LoadElement(type, &elements[index * SizeOf(type)]);
  if (!IsFloat(type)) return value.ToString();
  return absl::StrFormat("%.*g", type == ElementType::kFloat64 ? 15 : 7,
                         value.AsNumber().value_or(0));
}

}  // namespace

Bounds BoundsFor(const Argument& output, Bytes expected) {
  const double relative = output.tolerance.relative.value_or(DefaultRelative(output.type));
  if (output.tolerance.absolute) return {relative, *output.tolerance.absolute};
  return {relative, relative > 0 ? relative * TypicalMagnitude(output.type, expected) : 0};
}

std::optional<Mismatch> FindMismatch(ElementType type, Bytes actual, Bytes expected,
                                     Bounds bounds) {
  if (actual.empty() || std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return {};
  std::optional<Mismatch> mismatch;
  VisitType(type, [&]<typename T>(T) {
    for (size_t index = 0; index < actual.size() / sizeof(T); ++index) {
      if (Passes(ElementAt<T>(actual, index), ElementAt<T>(expected, index), bounds)) continue;
      if (!mismatch) mismatch = {.first = index};
      ++mismatch->count;
    }
  });
  return mismatch;
}

std::string DescribeMismatch(const Argument& output, Bytes actual, Bytes expected,
                             Mismatch mismatch) {
  const size_t size = SizeOf(output.type);
  // Narrow integers hold the poison's bits too often for that to mean anything.
  const bool unwritten =
      output.access == Access::kWrite && (size >= 4 || IsFloat(output.type)) &&
      !FindPattern(output.type, actual.subspan(mismatch.first * size, size), kPoison).empty();
  return absl::StrCat(
      output.name, "[", mismatch.first, "] ",
      unwritten ? "was never written" : "is " + Show(output.type, actual, mismatch.first),
      ", but should be ", Show(output.type, expected, mismatch.first), " (", mismatch.count, " of ",
      actual.size() / size, " elements differ)");
}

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

std::optional<std::vector<std::byte>> SpecialPoison(ElementType type, Bytes expected,
                                                    Bounds bounds) {
  return VisitType(type, [&]<typename T>(T) -> std::optional<std::vector<std::byte>> {
    const size_t count = expected.size() / sizeof(T);
    const auto goes_unseen = [&](size_t index) {
      const T wanted = ElementAt<T>(expected, index);
      if constexpr (std::is_integral_v<T>) {
        return Passes(PatternAt<T>(kPoison, index), wanted, bounds);
      } else {
        return std::isnan(static_cast<double>(wanted));
      }
    };
    size_t index = 0;
    while (index < count && !goes_unseen(index)) ++index;
    if (index == count) return std::nullopt;
    std::vector<std::byte> contents(expected.size());
    for (index = 0; index < count; ++index) {
      const T poison = goes_unseen(index) ? T{} : PatternAt<T>(kPoison, index);
      std::memcpy(&contents[index * sizeof(T)], &poison, sizeof(T));
    }
    return contents;
  });
}

bool AllNan(ElementType type, Bytes elements) {
  return !elements.empty() && VisitType(type, [&]<typename T>(T) {
    for (size_t index = 0; index < elements.size() / sizeof(T); ++index) {
      if (!std::isnan(static_cast<double>(ElementAt<T>(elements, index)))) return false;
    }
    return true;
  });
}

}  // namespace hone
