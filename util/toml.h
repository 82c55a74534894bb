#ifndef HONE_UTIL_TOML_H_
#define HONE_UTIL_TOML_H_

#include <string_view>

#include "absl/status/statusor.h"

// toml++ asserts on some malformed input, such as `[[[`, which it goes on to report properly.
#define TOML_ASSERT(condition) static_assert(true)

#include "toml++/toml.h"  // IWYU pragma: export

namespace hone {

// Errors are kInvalidArgument, and begin with `name` and the line.
absl::StatusOr<toml::table> ParseToml(std::string_view text, std::string_view name);

}  // namespace hone

#endif  // HONE_UTIL_TOML_H_
