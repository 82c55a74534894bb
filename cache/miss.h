#ifndef HONE_CACHE_MISS_H_
#define HONE_CACHE_MISS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "hone/cache/cache_folder.h"
#include "hone/keys/adapter_key.h"
#include "hone/keys/program_key.h"
#include "hone/keys/shape_key.h"

namespace hone {

// Why a cache has no decision. Where several causes hold, the first is given.
enum class MissCause : uint8_t {
  kNewShape,
  kDriverChanged,
  kProgramChanged,
  kOtherDevice,
  kNeverTuned
};

// "new_shape", "driver_changed", ...
std::string_view MissCauseName(MissCause cause);

struct MissExplanation {
  MissCause cause = MissCause::kNeverTuned;
  std::string text;  // Such as "driver changed from 570.1 to 580.95".
};

// Reads the decisions of every adapter, shipped ones included, so it is not for a hot path.
// `problem` is the name that the program's decisions are stored with.
MissExplanation ExplainMiss(const CacheFolder& folder, const AdapterKey& adapter,
                            const TunerProgramKey& program, const ShapeKey& shape,
                            std::string_view problem);

}  // namespace hone

#endif  // HONE_CACHE_MISS_H_
