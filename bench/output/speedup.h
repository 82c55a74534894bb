#ifndef HONE_BENCH_OUTPUT_SPEEDUP_H_
#define HONE_BENCH_OUTPUT_SPEEDUP_H_

#include <optional>

#include "hone/cache/trial.h"

namespace hone {

struct Speedup {
  double ratio = 1;
  // The intervals are too wide for a figure, so `ratio` is the lower end of its own 95% interval.
  bool at_least = false;
};

// How many times faster `winner` is. None unless their intervals show that it is faster at all.
std::optional<Speedup> SpeedupOver(const Trial& baseline, const Trial& winner);

}  // namespace hone

#endif  // HONE_BENCH_OUTPUT_SPEEDUP_H_
