#ifndef HONE_UTIL_TOML_H_
#define HONE_UTIL_TOML_H_

// toml++ asserts on some malformed input, such as `[[[`, which it goes on to report properly.
#define TOML_ASSERT(condition) static_assert(true)

#include "toml++/toml.h"  // IWYU pragma: export

#endif  // HONE_UTIL_TOML_H_
