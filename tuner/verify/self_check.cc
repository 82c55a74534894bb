#include "hone/tuner/verify/self_check.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"

namespace hone {
namespace {

constexpr double kFewPercent = 1.05;
constexpr size_t kPartLeftUndone = 16;  // One in this many.

bool IsNotFinite(double number) { return std::isnan(number) || number == INFINITY; }

// What the comparison makes of one wrong output.
enum class Outcome : uint8_t { kSameAsExpected, kAccepted, kRefused };

// Tries wrong_at(index) for each element from `first` on.
template <typename T>
Outcome Try(const Expectation& output, size_t first, const auto& wrong_at) {
  Outcome outcome = Outcome::kSameAsExpected;
  for (size_t index = first; index < output.expected.size() / sizeof(T); ++index) {
    const T wrong = wrong_at(index);
    if (!output.Passes(index, wrong)) return Outcome::kRefused;
    if (output.ErrorAt(index, wrong) != 0) outcome = Outcome::kAccepted;
  }
  return outcome;
}

struct Outcomes {
  Outcome untouched = Outcome::kRefused;  // Poison sees to that for a buffer that is only written.
  Outcome unfinished = Outcome::kRefused;
  Outcome zeros = Outcome::kRefused;
  Outcome scaled = Outcome::kRefused;
};

template <typename T>
Outcomes TryAll(const Expectation& output) {
  Outcomes outcomes = {.zeros = Try<T>(output, 0, [](size_t) { return T{}; })};
  if (IsFloat(output.output->type) && !output.output->tolerance.stated()) {
    outcomes.scaled = Try<T>(output, 0, [&](size_t index) {
      return static_cast<T>(NumberAt<T>(output.expected, index) * kFewPercent);
    });
  }
  if (output.before.empty()) return outcomes;
  const auto before = [&](size_t index) { return ElementAt<T>(output.before, index); };
  const size_t count = output.expected.size() / sizeof(T);
  outcomes.untouched = Try<T>(output, 0, before);
  outcomes.unfinished = Try<T>(output, count - count / kPartLeftUndone, before);
  return outcomes;
}

// A T1 file says so of the outputs that it gives no reference for.
bool IsExempt(const Expectation& output) {
  return output.expected.empty() || output.bounds.absolute == std::numeric_limits<double>::max();
}

}  // namespace

std::optional<BlindSpot> FindBlindSpot(std::span<const Expectation> outputs, bool has_inputs) {
  std::optional<BlindSpot> partial;
  std::optional<BlindSpot> idle;  // Why the first output that shows nothing does not.
  bool any_shows_work = false;
  for (const Expectation& output : outputs) {
    if (IsExempt(output)) continue;
    const std::string& name = output.output->name;
    const Outcomes outcomes =
        VisitType(output.output->type, [&]<typename T>(T) { return TryAll<T>(output); });
    if (outcomes.untouched == Outcome::kAccepted) {
      return BlindSpot{absl::StrCat("the reference changes ", name, " by less than its tolerance, ",
                                    "so a kernel that leaves it alone would pass"),
                       true};
    }
    if (outcomes.zeros == Outcome::kAccepted) {
      return BlindSpot{absl::StrCat("all of ", name, " is smaller than its tolerance, ",
                                    "so a kernel that writes zeros would pass"),
                       true};
    }
    if (outcomes.unfinished == Outcome::kAccepted || outcomes.scaled == Outcome::kAccepted) {
      partial = {absl::StrCat("small errors in ", name, " would pass")};
    }
    if (outcomes.untouched == Outcome::kSameAsExpected) {
      if (!idle) idle = {absl::StrCat("the reference changes no element of ", name), true};
    } else if (outcomes.zeros == Outcome::kSameAsExpected && has_inputs) {
      if (!idle) idle = {absl::StrCat("the reference writes nothing but zeros to ", name), true};
    } else {
      any_shows_work = true;
    }
  }
  // Beside an output that shows the work, an unchanged one is an input, and zeros are a flag.
  return idle && !any_shows_work ? idle : partial;
}

bool IsMostlyNotFinite(ElementType type, Bytes elements) {
  return !elements.empty() && VisitType(type, [&]<typename T>(T) {
    const size_t count = elements.size() / sizeof(T);
    size_t finite = 0;
    for (size_t index = 0; index < count && finite * 10 <= count; ++index) {
      if (!IsNotFinite(NumberAt<T>(elements, index))) ++finite;
    }
    return finite * 10 <= count;
  });
}

bool IsAnyNotFinite(ElementType type, Bytes elements) {
  return IsFloat(type) && VisitType(type, [&]<typename T>(T) {
           for (size_t index = 0; index < elements.size() / sizeof(T); ++index) {
             if (IsNotFinite(NumberAt<T>(elements, index))) return true;
           }
           return false;
         });
}

}  // namespace hone
