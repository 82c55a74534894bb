#ifndef HONE_TESTS_FUZZ_TARGETS_H_
#define HONE_TESTS_FUZZ_TARGETS_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "hone/cache/trial.h"

namespace hone {

// Gives any bytes to a reader. OK if it took them, and bad input (see IsBadInput) if it refused
// them. Any other status is a bug: the wrong kind of error, or a result that breaks a promise.
using FuzzTarget = absl::Status (*)(std::string_view bytes);

// By the name of their folder in seeds/.
const std::map<std::string, FuzzTarget>& FuzzTargets();

// Whether the trials come back from `bench export`'s T4 and CSV.
absl::Status CheckExports(const std::vector<Trial>& trials);

}  // namespace hone

#endif  // HONE_TESTS_FUZZ_TARGETS_H_
