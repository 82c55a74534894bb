#ifndef HONE_TUNER_DECISIONS_VARIANT_OF_H_
#define HONE_TUNER_DECISIONS_VARIANT_OF_H_

#include "hone/backends/device_info.h"
#include "hone/cache/criteria.h"
#include "hone/cache/variant.h"
#include "hone/problem/problem.h"
#include "hone/tuner/auto_tuning_config.h"

namespace hone {

Criteria CriteriaOf(const Problem& problem, Api api, const AutoTuningConfig& config);

// The problem at `shape` as a decision file describes it, but for the time.
Variant VariantOf(const Problem& problem, const Bindings& shape, const DeviceInfo& device,
                  const Criteria& criteria);

}  // namespace hone

#endif  // HONE_TUNER_DECISIONS_VARIANT_OF_H_
