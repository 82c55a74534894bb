#include "hone/tuner/input_pattern.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <vector>

#include "hone/problem/inputs.h"
#include "hone/util/parallel.h"

namespace hone {
namespace {

using Kind = InputPattern::Kind;

// A float that is used as an index then lands in a guard, where it does no harm and is seen.
constexpr double kStretch = 1.0 / 64;
constexpr double kSmallState = 0x1p-20;
constexpr int kInnerSpikes = 6;
// Past this many terms of like size, a float32 sum rounds each of them the same way, and drifts.
constexpr size_t kMostLikeTerms = size_t{1} << 23;

bool IsRandom(const Argument& argument) {
  return argument.is_input() && !argument.value && argument.data == nullptr;
}

double Uniform(uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

// Whether so many elements could add up to one float of an output that their sum would drift.
bool MayDrift(const Problem& problem, const Bindings& constants, size_t elements) {
  return std::ranges::any_of(problem.arguments, [&](const Argument& output) {
    if (!output.is_output() || !IsFloat(output.type) || !output.length) return false;
    const absl::StatusOr<int64_t> length = output.length->EvaluateInteger(constants, 1, INT64_MAX);
    return length.ok() && elements / *length > kMostLikeTerms;
  });
}

// The values of one input under one pattern.
class Generator {
 public:
  Generator(const Problem& problem, const Argument& input, const std::array<double, 2>& range,
            const InputPattern& pattern, bool may_drift)
      : input_(input),
        pattern_(pattern),
        seed_(RandomBits(SeedOf(input), 256 * pattern.round + static_cast<int>(pattern.kind))),
        has_short_exponent_(SizeOf(input.type) < 4),
        low_share_(may_drift ? 1 : 0.5),
        low_(range[0]),
        high_(range[1]),
        // An integer output may be the position of an extreme, which equal inputs would leave open.
        avoids_ties_(IsFloat(input.type) &&
                     std::ranges::any_of(problem.arguments, [](const Argument& argument) {
                       return argument.is_output() && !IsFloat(argument.type);
                     })) {
    if (input.states_range() || !IsFloat(input.type) || !pattern.leaves_default_range) return;
    high_ = pattern.kind == Kind::kStretched ? 1 + kStretch : LargestMagnitude(problem);
    low_ = pattern.kind == Kind::kStretched ? -kStretch : -high_;
  }

  void Fill(std::span<std::byte> to) const {
    VisitType(input_.type, [&]<typename T>(T) {
      const size_t count = to.size() / sizeof(T);
      const auto store = [&](size_t index, double value) {
        const auto element = static_cast<T>(value);
        std::memcpy(&to[index * sizeof(T)], &element, sizeof(T));
      };
      ForEachRange(count, [&](size_t first, size_t end) {
        for (size_t index = first; index < end; ++index)
          store(index, Draw(RandomBits(seed_, index)));
      });
      if (pattern_.kind == Kind::kSpikes && count > 0) PlaceSpikes(count, store);
    });
  }

 private:
  // Large enough to overflow exp() where the largest input is not subtracted first.
  double LargestMagnitude(const Problem& problem) const {
    // A stated tolerance is a promise about inputs of the usual size.
    const bool states_tolerance = std::ranges::any_of(
        problem.arguments, [](const Argument& argument) { return argument.tolerance.stated(); });
    if (states_tolerance || pattern_.kind == Kind::kSigned) return 1;
    return has_short_exponent_ ? 16 : 256;
  }

  // The value of the range that is nearest to zero. `high_` itself lies outside.
  double Origin() const { return high_ > 0 ? std::max(0.0, low_) : high_ - (high_ - low_) / 1024; }

  // `share` of the way from the origin to one end. Where only one end has room, it is that one.
  double Toward(bool high, double share) const {
    const double end = (high ? high_ > 0 : low_ >= 0) ? high_ : low_;
    return Origin() + share * (end - Origin());
  }

  double Draw(uint64_t bits) const {
    const double uniform = Uniform(bits);
    switch (pattern_.kind) {
      case Kind::kSmallState:
        return Origin() + (low_ + uniform * (high_ - low_) - Origin()) * kSmallState;
      case Kind::kNegative:
        return low_ + uniform * ((low_ < 0 ? std::min(0.0, high_) : high_) - low_) * low_share_;
      case Kind::kWide: {
        const uint64_t halvings = (bits >> 1) % 1024 * (has_short_exponent_ ? 8 : 18) / 1024;
        return Toward(bits % 2 == 0, (1 + uniform) / static_cast<double>(2 << halvings));
      }
      case Kind::kSpikes:
        // Later rounds scatter more, ever more thinly, so that many rows of a matrix get one.
        if (pattern_.round >= 2 && (bits >> 1) % (16 << pattern_.round) == 0) {
          return Toward(bits % 2 == 0, 0.4 + Uniform(RandomBits(bits, 0)) / 4);
        }
        return Toward(bits % 2 == 0, avoids_ties_ || Origin() != 0 ? uniform / 1024 : 0);
      default:
        return low_ + uniform * (high_ - low_);
    }
  }

  // The places depend on the length alone, so the spikes of two vectors meet in their product.
  void PlaceSpikes(size_t count, const auto& store) const {
    std::array<size_t, 2 + kInnerSpikes> places = {count - 1, 0};
    for (size_t spike = 2; spike < places.size(); ++spike) {
      // Some lie near the end, where a loop's tail begins.
      const size_t span = spike % 2 == 0 ? count : std::min(count, size_t{2} << spike);
      places[spike] = count - 1 - RandomBits(pattern_.round, spike) % span;
    }
    // Each round gives the two extremes to another pair, and every second one swaps them.
    const size_t highest = pattern_.round % places.size();
    for (size_t spike = places.size(); spike-- > 0;) {
      const double uniform = Uniform(RandomBits(~seed_, spike));
      const double share = spike == highest         ? 0.9 + uniform / 16
                           : spike == (highest ^ 1) ? 0.7 + uniform / 16
                                                    : 0.25 + uniform / 4;
      store(places[spike], Toward(spike != (highest ^ 1), share));
    }
  }

  const Argument& input_;
  const InputPattern pattern_;
  const uint64_t seed_;
  const bool has_short_exponent_;
  const double low_share_;  // Of the negative values, those that kNegative uses.
  double low_;
  double high_;
  const bool avoids_ties_;
};

// Spikes in inputs of different lengths seldom meet, so every second round has them in one only.
bool HasSpikes(const Problem& problem, const Argument& input, int round) {
  if (round % 2 == 0) return true;
  std::vector<const Argument*> inputs;
  for (const Argument& argument : problem.arguments) {
    if (FollowsPatterns(problem, argument)) inputs.push_back(&argument);
  }
  return inputs[round / 2 % inputs.size()] == &input;
}

bool IsPlain(const Problem& problem, const Argument& input, const InputPattern& pattern) {
  if (pattern.kind == Kind::kPlain || !FollowsPatterns(problem, input)) return true;
  if (pattern.kind == Kind::kSmallState) return !input.is_output() || !IsFloat(input.type);
  return pattern.kind == Kind::kSpikes && !HasSpikes(problem, input, pattern.round);
}

}  // namespace

std::string Describe(const InputPattern& pattern) {
  static constexpr std::array<std::string_view, 7> kWords = {
      "uniform inputs",
      "inputs whose updated buffers start near zero",
      "inputs slightly outside [0, 1)",
      "signed inputs",
      "inputs from the low end of their range",
      "inputs of widely different magnitudes",
      "inputs that are a few spikes among zeros"};
  return std::string(kWords[static_cast<size_t>(pattern.kind)]);
}

bool FollowsPatterns(const Problem& problem, const Argument& argument) {
  if (!IsRandom(argument)) return false;
  return IsFloat(argument.type) ||
         std::ranges::none_of(problem.arguments, [&](const Argument& other) {
           return &other != &argument && (other.access == Access::kRead || IsRandom(other));
         });
}

absl::Status FillInput(const Problem& problem, const Argument& input, const Bindings& constants,
                       const InputPattern& pattern, std::span<std::byte> to) {
  if (to.empty() || IsPlain(problem, input, pattern)) return FillInput(input, constants, to);
  const auto range = RandomRange(input, constants);
  if (!range.ok()) return range.status();
  const bool may_drift = MayDrift(problem, constants, to.size() / SizeOf(input.type));
  Generator(problem, input, *range, pattern, may_drift).Fill(to);
  return absl::OkStatus();
}

}  // namespace hone
