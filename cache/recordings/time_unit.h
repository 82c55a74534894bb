#ifndef HONE_CACHE_RECORDINGS_TIME_UNIT_H_
#define HONE_CACHE_RECORDINGS_TIME_UNIT_H_

#include <string_view>

#include "absl/status/statusor.h"

namespace hone {

// How many milliseconds a unit such as "us" or "Seconds" is. `otherwise` if it is empty.
absl::StatusOr<double> MillisecondsIn(std::string_view unit, double otherwise);

}  // namespace hone

#endif  // HONE_CACHE_RECORDINGS_TIME_UNIT_H_
