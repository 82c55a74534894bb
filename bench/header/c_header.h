#ifndef HONE_BENCH_HEADER_C_HEADER_H_
#define HONE_BENCH_HEADER_C_HEADER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/bench/commands/cache_selection.h"

namespace hone {

struct CHeader {
  std::string text;
  std::vector<std::string> notes;  // What PREFIX_select cannot offer, and why.
};

// A header for C99 and C++ with a table of the entries, of which there is at least one, and the
// functions PREFIX_select and PREFIX_find, which prefer the earlier entries. If all have the same
// winner, its parameters are macros too. Every name starts with `prefix`.
absl::StatusOr<CHeader> WriteCHeader(const std::vector<CacheEntry>& entries,
                                     const std::string& prefix);

}  // namespace hone

#endif  // HONE_BENCH_HEADER_C_HEADER_H_
