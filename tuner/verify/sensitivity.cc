#include "hone/tuner/verify/sensitivity.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <type_traits>
#include <vector>

#include "hone/problem/inputs.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr int kPairs = 3;
// Three random movements can all happen to be small.
constexpr float kMargin = 2;
constexpr double kLargestShare = 0.02;  // That an input moves by, however coarse the outputs are.
constexpr double kFewRoundings = 4;
// A jump in more elements than this, or by more, is a race and no threshold.
constexpr size_t kRarestJump = 200;

// Moves each element by about `share` of itself, and stays among the values that there are. The
// amounts vary, or the movements of two equal terms would often cancel.
template <typename T>
void Perturb(Bytes input, double share, uint64_t seed, std::span<std::byte> to) {
  const size_t count = input.size() / sizeof(T);
  double lowest = INFINITY;
  double highest = -INFINITY;
  for (size_t index = 0; index < count; ++index) {
    lowest = std::fmin(lowest, NumberAt<T>(input, index));
    highest = std::fmax(highest, NumberAt<T>(input, index));
  }
  for (size_t index = 0; index < count; ++index) {
    const double value = NumberAt<T>(input, index);
    // A whole number is exact, and may be a count, an index or a mask.
    if (!std::isfinite(value) || value == std::trunc(value)) continue;
    const uint64_t bits = RandomBits(seed, index);
    const double amount = share * (0.5 + static_cast<double>(bits >> 11) * 0x1p-53);
    const double step = value * (bits % 2 == 0 ? amount : -amount);
    const double moved =
        value + step < lowest || value + step > highest ? value - step : value + step;
    SetElement(to, index, static_cast<T>(std::clamp(moved, lowest, highest)));
  }
}

class Experiment {
 public:
  Experiment(Testbed& testbed, const BoundExecutable& kernel, const CommandRunner& run,
             std::span<const Expectation> outputs, size_t elements)
      : testbed_(testbed), kernel_(kernel), run_(run), outputs_(outputs), elements_(elements) {}

  // The kernel's own outputs, which are the expected ones only if it is the reference.
  absl::Status RunUnperturbed() {
    HONE_RETURN_IF_ERROR(testbed_.Launch(kernel_, run_).status());
    for (const Expectation& output : outputs_) {
      HONE_ASSIGN_OR_RETURN(const Bytes bytes,
                            testbed_.Fetch(testbed_.SlotOf(*output.output).working));
      unperturbed_.emplace_back(bytes.begin(), bytes.end());
    }
    return absl::OkStatus();
  }

  // How far each element moves when an input of some type moves by share_of(type).
  absl::StatusOr<std::vector<float>> Movements(uint64_t seed, const auto& share_of) {
    std::map<const Argument*, std::vector<std::byte>> inputs;
    for (const auto& [position, slot] : testbed_.slots()) {
      const Argument& input = *slot.argument;
      if (!input.is_input()) continue;
      std::vector<std::byte>& moved = inputs[&input];
      moved.assign(slot.input.bytes.begin(), slot.input.bytes.end());
      // The smallest step of an 8-bit float is far more than any rounding error.
      if (!IsFloat(input.type) || SizeOf(input.type) == 1) continue;
      VisitType(input.type, [&]<typename T>(T) {
        Perturb<T>(slot.input.bytes, share_of(input.type), RandomBits(seed, position), moved);
      });
      HONE_RETURN_IF_ERROR(slot.initial.Store(moved));
    }
    HONE_RETURN_IF_ERROR(testbed_.Launch(kernel_, run_).status());

    std::vector<float> movements;
    movements.reserve(elements_);
    for (size_t number = 0; number < outputs_.size(); ++number) {
      const Expectation& output = outputs_[number];
      HONE_ASSIGN_OR_RETURN(const Bytes now,
                            testbed_.Fetch(testbed_.SlotOf(*output.output).working));
      const Bytes start = inputs[output.output];
      VisitType(output.output->type, [&]<typename T>(T) {
        for (size_t index = 0; index < now.size() / sizeof(T); ++index) {
          const double change = NumberAt<T>(now, index) - NumberAt<T>(unperturbed_[number], index);
          // That an updated element follows its own starting value says nothing about the update.
          const double carried =
              start.empty() ? 0 : NumberAt<T>(start, index) - NumberAt<T>(output.before, index);
          const auto movement =
              static_cast<float>(std::min(std::abs(change), std::abs(change - carried)));
          movements.push_back(std::isfinite(movement) ? movement : 0);
        }
      });
    }
    return movements;
  }

 private:
  Testbed& testbed_;
  const BoundExecutable& kernel_;
  const CommandRunner& run_;
  const std::span<const Expectation> outputs_;
  const size_t elements_;
  std::vector<std::vector<std::byte>> unperturbed_;
};

// Turns one output's `smooth` movements into its slack. `tiny` are its movements under a few
// roundings, which are far smaller unless the element jumps.
template <typename T>
void Combine(const Expectation& output, std::span<const float> tiny, std::span<float> smooth) {
  const auto jumps = [&](size_t index) {
    return tiny[index] > output.AllowedAt<T>(index) + smooth[index] / 2;
  };
  size_t jump_count = 0;
  for (size_t index = 0; index < tiny.size(); ++index) jump_count += jumps(index) ? 1 : 0;
  for (size_t index = 0; index < tiny.size(); ++index) {
    const bool is_threshold =
        jump_count * kRarestJump <= tiny.size() ||
        (std::is_integral_v<T> &&
         tiny[index] * kRarestJump <= std::abs(NumberAt<T>(output.expected, index)));
    if (jumps(index) || std::is_integral_v<T>) {
      smooth[index] = is_threshold ? tiny[index] * (std::is_integral_v<T> ? 1 : kMargin) : 0;
    } else {
      smooth[index] *= kMargin;
    }
  }
}

}  // namespace

absl::Status MeasureSensitivity(Testbed& testbed, const BoundExecutable& kernel,
                                const CommandRunner& run, std::span<const Expectation> outputs,
                                std::span<float> slack) {
  double coarsest = 0;
  for (const Expectation& output : outputs) {
    const size_t count = output.expected.size() / SizeOf(output.output->type);
    const double terms = static_cast<double>(testbed.LongestInput()) / std::max<double>(1, count);
    coarsest = std::max(coarsest, std::min(kLargestShare, UsualError(output.output->type, terms)));
  }
  Experiment experiment(testbed, kernel, run, outputs, slack.size());
  HONE_RETURN_IF_ERROR(experiment.RunUnperturbed());

  // Sensitivity shows in both directions alike. A threshold or a rare race shows in only one.
  std::ranges::fill(slack, 0);
  for (int pair = 0; pair < kPairs; ++pair) {
    const auto share = [&](ElementType type) { return std::max(coarsest, UsualError(type, 1)); };
    HONE_ASSIGN_OR_RETURN(const std::vector<float> forth, experiment.Movements(pair, share));
    HONE_ASSIGN_OR_RETURN(
        const std::vector<float> back,
        experiment.Movements(pair, [&](ElementType type) { return -share(type); }));
    for (size_t index = 0; index < slack.size(); ++index) {
      slack[index] = std::max(slack[index], std::min(forth[index], back[index]));
    }
  }

  const auto roundings = [](ElementType type) {
    return std::min(kFewRoundings * Epsilon(type), UsualError(type, 1) / 8);
  };
  HONE_ASSIGN_OR_RETURN(std::vector<float> tiny, experiment.Movements(kPairs, roundings));
  HONE_ASSIGN_OR_RETURN(
      const std::vector<float> back,
      experiment.Movements(kPairs, [&](ElementType type) { return -roundings(type); }));
  std::ranges::transform(tiny, back, tiny.begin(), std::ranges::max);

  size_t first = 0;
  for (const Expectation& output : outputs) {
    const size_t count = output.expected.size() / SizeOf(output.output->type);
    VisitType(output.output->type, [&]<typename T>(T) {
      Combine<T>(output, std::span(tiny).subspan(first, count), slack.subspan(first, count));
    });
    first += count;
  }
  return testbed.UploadInputs();
}

}  // namespace hone
