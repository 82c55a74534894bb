#ifndef HONE_UTIL_TOML_H_
#define HONE_UTIL_TOML_H_

#include <string_view>

#include "absl/status/statusor.h"

// Malformed input such as `[[[` breaks toml++'s assertions, although its parser goes on to report
// the mistake. TOML_ASSERT is the documented way to replace them. Under NDEBUG toml++ ignores that
// setting, and lets the compiler assume that they hold.
#define TOML_ASSERT(condition) static_assert(true)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include "toml++/toml.hpp"  // IWYU pragma: export
#pragma pop_macro("NDEBUG")

namespace hone {

// Errors are kInvalidArgument, and begin with `name` and the line.
absl::StatusOr<toml::table> ParseToml(std::string_view text, std::string_view name);

}  // namespace hone

#endif  // HONE_UTIL_TOML_H_
