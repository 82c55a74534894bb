#ifndef HONE_BENCH_OUTPUT_RESULT_FORMATS_H_
#define HONE_BENCH_OUTPUT_RESULT_FORMATS_H_

#include <string>
#include <vector>

#include "hone/backends/device_info.h"
#include "hone/bench/commands/runs.h"
#include "hone/cache/trial.h"
#include "hone/space/value.h"

// Results in the formats that other tools read.

namespace hone {

std::string T4Text(const Run& run);

// Text that a spreadsheet would take for a formula gets an apostrophe before it.
std::string CsvText(const Run& run);

struct BenchmarkResult {
  std::string problem;
  Bindings shape;
  std::string role;  // "winner" or "default".
  Trial trial;
};

// As google-benchmark's --benchmark_out writes it. A name stays the same when its winner changes.
std::string GoogleBenchmarkText(const DeviceInfo& device,
                                const std::vector<BenchmarkResult>& results);

}  // namespace hone

#endif  // HONE_BENCH_OUTPUT_RESULT_FORMATS_H_
