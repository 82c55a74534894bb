#include "hone/strategies/encoder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>

namespace hone {
namespace {

// Typical weights of the features.
constexpr float kChoiceWeight = 0.25F;
constexpr float kRankWeight = 0.5F;
constexpr float kEqualityWeight = 0.05F;
constexpr float kPowerOfTwoWeight = 0.1F;
constexpr float kSizeProductWeight = 0.1F;
constexpr float kAllQuantitiesWeight = 1.5F;
constexpr size_t kFewestSharers = 3;

// Deviations of the trends' coefficients.
constexpr float kSlope = 0.25F;
constexpr float kCurvature = 0.24F;
constexpr float kAllQuantitiesSlope = 0.6F;

// How much worse the least aligned value of an axis is expected to be than a power of two.
constexpr float kMisalignment = 1.1F;
// Trends that let the trials overturn that, on one axis or on all.
constexpr float kDoubtPerAxis = 0.5F;
constexpr float kDoubtOverall = 0.5F;
// Small numbers that start at 0 tend to choose a method, and are no size.
constexpr double kLargestChoice = 4;

bool Varies(const std::vector<float>& values) {
  return std::ranges::min(values) < std::ranges::max(values);
}

std::vector<float> Scaled(std::vector<float> values, float offset, float factor) {
  for (float& value : values) value = (value + offset) * factor;
  return values;
}

// From 0 to 1 by size.
std::vector<float> Ranks(const std::vector<double>& numbers) {
  std::vector<double> sorted = numbers;
  std::ranges::sort(sorted);
  std::vector<float> ranks;
  ranks.reserve(numbers.size());
  for (const double number : numbers) {
    const auto below = std::ranges::lower_bound(sorted, number) - sorted.begin();
    ranks.push_back(static_cast<float>(below) / static_cast<float>(numbers.size() - 1));
  }
  return ranks;
}

// Whether two columns of values from 0 to 1 say the same, perhaps upside down.
bool Alike(const std::vector<float>& a, const std::vector<float>& b) {
  return std::ranges::equal(a, b, [](float x, float y) { return std::abs(x - y) < 0.02F; }) ||
         std::ranges::equal(a, b, [](float x, float y) { return std::abs(x + y - 1) < 0.02F; });
}

}  // namespace

Encoder::Encoder(Navigator& navigator, const std::vector<Config>& sample) : navigator_(navigator) {
  const std::vector<Axis>& axes = navigator.space().axes();
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis].values.size() > 1) AddAxis(axis, axes[axis].values);
  }
  ChooseQuantities(sample);
}

void Encoder::AddFeature(size_t axis, std::vector<float> by_position, float weight) {
  features_.push_back({axis, std::move(by_position)});
  typical_weights_.push_back(weight);
}

void Encoder::AddAxis(size_t axis, const std::vector<Value>& values) {
  std::vector<double> numbers;
  for (const Value& value : values) {
    if (const auto number = value.AsNumber()) numbers.push_back(*number);
  }
  const bool is_choice = values.size() == 2 || numbers.size() < values.size();
  // Distances are cut off at 1, so positions say only whether two values are equal.
  std::vector<float> positions(values.size());
  std::iota(positions.begin(), positions.end(), 0.0F);
  AddFeature(axis, std::move(positions), is_choice ? kChoiceWeight : kEqualityWeight);
  if (is_choice) return;

  const std::vector<float> ranks = Ranks(numbers);
  AddFeature(axis, ranks, kRankWeight);
  std::vector<float> centred = Scaled(ranks, -0.5F, 2);
  trends_.push_back({axis, Scaled(centred, 0, kSlope)});
  for (float& value : centred) value *= value;
  trends_.push_back({axis, Scaled(centred, -0.5F, kCurvature)});

  AddAlignment(axis, numbers);
  if (std::ranges::min(numbers) <= 0) return;
  Column& logs = sizes_.emplace_back(Column{axis});
  for (const double number : numbers)
    logs.by_position.push_back(static_cast<float>(std::log2(number)));
}

// Hardware comes in powers of two, so values with a small odd factor tend to do better.
void Encoder::AddAlignment(size_t axis, const std::vector<double>& numbers) {
  std::vector<float> log_odd_factors;
  std::vector<float> misaligned;
  for (const double number : numbers) {
    const std::optional<int64_t> integer = Value(number).AsInteger();
    if (!integer.has_value()) return;
    const auto size = static_cast<uint64_t>(std::max<int64_t>(*integer, 1));
    log_odd_factors.push_back(std::log2(static_cast<float>(size >> std::countr_zero(size))));
    misaligned.push_back(std::has_single_bit(size) ? 0 : 1);
  }
  if (!Varies(misaligned)) return;
  AddFeature(axis, misaligned, kPowerOfTwoWeight);
  const auto [lowest, highest] = std::ranges::minmax(numbers);
  if (lowest <= 0 && highest <= kLargestChoice) return;
  // From -0.3 for a power of two to 0.7 for the largest odd factor.
  std::vector<float> penalties = Scaled(misaligned, -0.6F, 0.5F);
  const float worst = std::ranges::max(log_odd_factors);
  for (size_t i = 0; i < penalties.size(); ++i) penalties[i] += log_odd_factors[i] / worst / 2;
  expectations_.push_back({axis, Scaled(penalties, 0, kMisalignment)});
  trends_.push_back({axis, Scaled(penalties, 0, kDoubtPerAxis)});
}

std::vector<float> Encoder::LogQuantities(const Config& config) const {
  const std::vector<double> quantities = navigator_.Quantities(config);
  std::vector<float> logs(1 + quantities.size());
  for (const Column& size : sizes_) logs[0] += size.by_position[config[size.axis]];
  std::ranges::transform(quantities, logs.begin() + 1, [](double quantity) {
    return quantity > 0 && std::isfinite(quantity) ? static_cast<float>(std::log2(quantity)) : -1;
  });
  return logs;
}

void Encoder::ChooseQuantities(const std::vector<Config>& sample) {
  std::vector<std::vector<float>> columns;
  for (const Config& config : sample) {
    const std::vector<float> logs = LogQuantities(config);
    columns.resize(logs.size());
    for (size_t i = 0; i < logs.size(); ++i) columns[i].push_back(logs[i]);
  }
  std::vector<std::vector<float>> chosen;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!Varies(columns[i])) continue;
    const auto [lowest, highest] = std::ranges::minmax(columns[i]);
    std::vector<float> column = Scaled(columns[i], -lowest, 1 / (highest - lowest));
    const auto repeats = [&](const std::vector<float>& other) { return Alike(column, other); };
    if (std::ranges::any_of(chosen, repeats)) continue;
    chosen.push_back(std::move(column));
    scales_.push_back({i, lowest, highest - lowest});
  }
  const float share =
      kAllQuantitiesWeight / static_cast<float>(std::max(kFewestSharers, scales_.size()));
  for (const Scale& scale : scales_) {
    typical_weights_.push_back(scale.quantity == 0 ? kSizeProductWeight : share);
  }
}

Point Encoder::Encode(const Config& config) const {
  const auto read = [&](const Column& column) { return column.by_position[config[column.axis]]; };
  Point point;
  point.features.reserve(typical_weights_.size());
  point.trends.reserve(trend_count());
  point.trends.push_back(1);
  for (const Column& column : features_) point.features.push_back(read(column));
  for (const Column& column : trends_) point.trends.push_back(read(column));
  for (const Column& column : expectations_) point.expectation += read(column);
  point.trends.push_back(kDoubtOverall * point.expectation);
  const std::vector<float> logs = LogQuantities(config);
  for (const Scale& scale : scales_) {
    // A value far outside the sample's range would swamp the trends.
    const float place =
        std::clamp((logs[scale.quantity] - scale.lowest) / scale.range, -0.25F, 1.25F);
    const float centred = 2 * place - 1;
    const float slope = kAllQuantitiesSlope / std::sqrt(static_cast<float>(scales_.size()));
    point.features.push_back(place);
    point.trends.push_back(slope * centred);
    point.trends.push_back(2 * slope * (centred * centred - 0.2F));
  }
  return point;
}

}  // namespace hone
