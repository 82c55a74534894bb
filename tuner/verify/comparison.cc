#include "hone/tuner/verify/comparison.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "hone/tuner/verify/poison.h"

namespace hone {
namespace {

std::string Show(ElementType type, Bytes elements, size_t index) {
  const Value value = LoadElement(type, &elements[index * SizeOf(type)]);
  if (!IsFloat(type)) return value.ToString();
  return absl::StrFormat("%.*g", type == ElementType::kFloat64 ? 15 : 7,
                         value.AsNumber().value_or(0));
}

}  // namespace

std::optional<Mismatch> FindMismatch(const Expectation& expectation, Bytes actual) {
  if (SameBytes(actual, expectation.expected)) return std::nullopt;
  std::optional<Mismatch> mismatch;
  VisitType(expectation.output->type, [&]<typename T>(T) {
    std::pair<double, double> worst;  // The multiple of the bound, and to break ties the error.
    for (size_t index = 0; index < actual.size() / sizeof(T); ++index) {
      const T element = ElementAt<T>(actual, index);
      if (expectation.Passes(index, element)) continue;
      if (!mismatch) mismatch = {.first = index};
      ++mismatch->count;
      const double error = expectation.ErrorAt(index, element);
      const double bound = expectation.AllowedAt<T>(index);
      const double allowed = std::isfinite(bound) ? bound : 0;
      if (std::pair(error / allowed, error) <= worst) continue;
      worst = {error / allowed, error};
      mismatch->worst = index;
      mismatch->worst_error = error;
      mismatch->worst_allowed = allowed;
    }
  });
  return mismatch;
}

std::string DescribeMismatch(const Expectation& expectation, Bytes actual,
                             const Mismatch& mismatch) {
  const Argument& output = *expectation.output;
  const size_t size = SizeOf(output.type);
  // Narrow integers hold the poison's bits too often for that to mean anything.
  const bool unwritten =
      output.access == Access::kWrite && (size >= 4 || IsFloat(output.type)) &&
      !FindPattern(output.type, actual.subspan(mismatch.first * size, size), kPoison).empty();
  return absl::StrFormat(
      "%s[%d] %s, but should be %s (%d of %d elements differ; the worst error is %.3g at %s[%d], "
      "where the tolerance is %.3g)",
      output.name, mismatch.first,
      unwritten ? "was never written" : "is " + Show(output.type, actual, mismatch.first),
      Show(output.type, expectation.expected, mismatch.first), mismatch.count, actual.size() / size,
      mismatch.worst_error, output.name, mismatch.worst, mismatch.worst_allowed);
}

}  // namespace hone
