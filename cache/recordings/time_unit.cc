#include "hone/cache/recordings/time_unit.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace hone {

absl::StatusOr<double> MillisecondsIn(std::string_view unit, double otherwise) {
  static constexpr std::pair<std::string_view, double> kUnits[] = {
      {"ns", 1e-6}, {"nanoseconds", 1e-6}, {"us", 1e-3},       {"µs", 1e-3}, {"microseconds", 1e-3},
      {"ms", 1},    {"milliseconds", 1},   {"miliseconds", 1}, {"s", 1e3},   {"seconds", 1e3}};
  if (unit.empty()) return otherwise;
  for (const auto& [name, milliseconds] : kUnits) {
    if (absl::EqualsIgnoreCase(name, unit)) return milliseconds;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown unit of time \"", unit.substr(0, 80), "\"; use ns, us, ms or s"));
}

}  // namespace hone
