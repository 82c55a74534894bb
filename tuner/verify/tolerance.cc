#include "hone/tuner/verify/tolerance.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace hone {
namespace {

constexpr size_t kScaleSamples = 4099;  // A prime, to keep out of step with rows.
// Magnitudes that are further apart than this, with none between, belong to different scales.
constexpr double kScaleGap = 64;
constexpr size_t kRarestScale = 64;  // One in this many elements.
// Even the worst order of summation stays within this, up to some 20 million terms.
constexpr double kLargestAuditError = 0.02;
constexpr double kLargestUsualError = 0.005;
constexpr double kRoundings = 16;

// Sorted, and without repeats, so that a marker counts once however many elements hold it.
std::vector<double> SampleMagnitudes(size_t count, const auto& value_at) {
  std::vector<double> magnitudes;
  for (const size_t step : {(count / kScaleSamples) | 1, size_t{1}}) {
    magnitudes.clear();
    for (size_t index = 0; index < count && magnitudes.size() < 2 * kScaleSamples; index += step) {
      const double magnitude = std::abs(value_at(index));
      if (magnitude > 0 && std::isfinite(magnitude) &&
          (magnitudes.empty() || magnitude != magnitudes.back())) {
        magnitudes.push_back(magnitude);
      }
    }
    // A sample can miss a few real values among many zeros or markers.
    if (magnitudes.size() > 2 || step == 1) break;
  }
  std::ranges::sort(magnitudes);
  magnitudes.erase(std::unique(magnitudes.begin(), magnitudes.end()), magnitudes.end());
  return magnitudes;
}

// An element that is small because its terms cancel has the rounding error of a typical one. That
// is the median of the smallest scale, so that masks and outliers excuse nothing.
double TypicalMagnitude(const std::vector<double>& magnitudes) {
  size_t first = 0;
  for (size_t end = 1; end <= magnitudes.size(); ++end) {
    if (end < magnitudes.size() && magnitudes[end] <= kScaleGap * magnitudes[end - 1]) continue;
    if ((end - first) * kRarestScale >= magnitudes.size()) return magnitudes[(first + end - 1) / 2];
    first = end;
  }
  return magnitudes.empty() ? 0 : magnitudes.front();
}

// What one formula rounds to zero and another does not, such as 1 + tanh(-9), is no error.
double Underflow(ElementType type, const std::vector<double>& magnitudes, double rounding) {
  if (magnitudes.empty() || !IsFloat(type)) return 0;
  return rounding * std::min(1.0, magnitudes[magnitudes.size() / 2]);
}

template <typename T>
Bounds TypedBounds(const Argument& output, const OutputData& data) {
  const size_t count = data.expected.size() / sizeof(T);
  const auto longest = static_cast<double>(data.longest_input);
  const Tolerance& stated = output.tolerance;
  const double usual = UsualError(output.type, longest / std::max<double>(1, count));
  Bounds bounds = {.relative = stated.relative.value_or(usual),
                   .may_widen = !stated.stated() || data.is_audit};
  const double epsilon = IsFloat(output.type) ? Epsilon(output.type) : 0;
  if (data.is_audit) {
    bounds.relative =
        std::max({bounds.relative, usual, std::min(kLargestAuditError, longest * epsilon / 2)});
  }
  // A float that lands near the middle of two steps of a normalized channel may round to either.
  const bool is_rounded = output.image && output.image->type.format.is_normalized();
  bounds.absolute = stated.absolute.value_or(is_rounded ? 1 : 0);
  if (bounds.relative == 0 || (stated.absolute && !data.is_audit)) return bounds;

  const std::vector<double> values =
      SampleMagnitudes(count, [&](size_t index) { return NumberAt<T>(data.expected, index); });
  bounds.absolute = std::max(bounds.absolute, bounds.relative * TypicalMagnitude(values));
  if (!bounds.may_widen) return bounds;
  const double rounding = std::min(kRoundings * epsilon, usual / 4);
  bounds.absolute = std::max(bounds.absolute, Underflow(output.type, values, rounding));
  if (data.before.empty() || stated.stated()) return bounds;

  const std::vector<double> updates = SampleMagnitudes(count, [&](size_t index) {
    return NumberAt<T>(data.expected, index) - NumberAt<T>(data.before, index);
  });
  bounds.update = {.absolute = std::max(bounds.relative * TypicalMagnitude(updates),
                                        Underflow(output.type, updates, rounding)),
                   .rounding = rounding};
  return bounds;
}

}  // namespace

double UsualError(ElementType type, double terms) {
  if (!IsFloat(type)) return 0;
  // Ten roundings of a type that is coarser than float16 would let errors of several percent pass.
  const double roundings = SizeOf(type) == 1 ? 1 : type == ElementType::kBfloat16 ? 2 : 10;
  const double few_terms =
      type == ElementType::kFloat64 ? 1e-10 : std::max(1e-4, roundings * Epsilon(type));
  // Roundings add up as a random walk does.
  return std::max(few_terms, std::min(kLargestUsualError, 2 * Epsilon(type) * std::sqrt(terms)));
}

Bounds BoundsFor(const Argument& output, const OutputData& data) {
  return VisitType(output.type, [&]<typename T>(T) { return TypedBounds<T>(output, data); });
}

}  // namespace hone
