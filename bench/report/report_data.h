#ifndef HONE_BENCH_REPORT_REPORT_DATA_H_
#define HONE_BENCH_REPORT_REPORT_DATA_H_

#include "hone/bench/commands/runs.h"
#include "hone/bench/output/json_writer.h"

namespace hone {

// Writes the object that the page's scripts draw a run from. It has a column for each of the
// trials' fields, which is far shorter and quicker to load than an object for each trial.
void WriteReportData(JsonWriter& json, const Run& run);

}  // namespace hone

#endif  // HONE_BENCH_REPORT_REPORT_DATA_H_
