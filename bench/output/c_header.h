#ifndef HONE_BENCH_OUTPUT_C_HEADER_H_
#define HONE_BENCH_OUTPUT_C_HEADER_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/bench/commands/cache_selection.h"

namespace hone {

// A header for C99 and C++ with a table of the entries, of which there is at least one. If they all
// have the same winner, its parameters are macros too. Every name starts with `prefix`.
absl::StatusOr<std::string> CHeader(const std::vector<CacheEntry>& entries,
                                    std::string_view prefix);

}  // namespace hone

#endif  // HONE_BENCH_OUTPUT_C_HEADER_H_
