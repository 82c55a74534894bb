#ifndef HONE_BENCH_OUTPUT_JSON_OUTPUT_H_
#define HONE_BENCH_OUTPUT_JSON_OUTPUT_H_

#include "hone/backends/device_info.h"
#include "hone/bench/output/json_writer.h"
#include "hone/cache/trial.h"

// The objects that several commands' --json output shares. JsonWriter::Write finds these itself.

namespace hone {

void WriteJson(JsonWriter& json, TrialStatus status);
void WriteJson(JsonWriter& json, const SpecializationIds& shader);
void WriteJson(JsonWriter& json, const Trial& trial);
void WriteJson(JsonWriter& json, const DeviceInfo& device);

}  // namespace hone

#endif  // HONE_BENCH_OUTPUT_JSON_OUTPUT_H_
