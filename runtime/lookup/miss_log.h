#ifndef HONE_RUNTIME_LOOKUP_MISS_LOG_H_
#define HONE_RUNTIME_LOOKUP_MISS_LOG_H_

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/miss.h"
#include "hone/keys/adapter_key.h"
#include "hone/keys/program_key.h"
#include "hone/keys/shape_key.h"
#include "hone/runtime/policy.h"

namespace hone {

// Takes one line, from any thread.
using LogFunction = std::function<void(std::string_view line)>;

// Hits are not counted: threads that share a counter slow each other down.
struct Counters {
  std::map<MissCause, int64_t> misses;  // Buckets or keys that the cache had no decision for.
  int64_t tunings = 0;
  int64_t failed_tunings = 0;  // Those of them that gave no winner.

  // What served a shape that was not yet in memory.
  int64_t winners = 0;
  int64_t runners_up = 0;
  int64_t nearest_shapes = 0;
  int64_t defaults = 0;

  // Apart from tuning.
  int64_t kernels_compiled = 0;
  int64_t kernels_loaded = 0;  // From cached binaries.
};

// Counts and explains all that is not a hit. Thread-safe.
class MissLog {
 public:
  // Without `log`, lines go to Abseil's log.
  explicit MissLog(LogFunction log) : log_(std::move(log)) {}

  void Say(std::string_view line) const;
  void Count(int64_t Counters::* counter);
  // Finds out why the cache has no decision, counts that, and says so. Returns the line.
  std::string Miss(const CacheFolder& folder, const AdapterKey& adapter,
                   const TunerProgramKey& program, const ShapeKey& shape, std::string_view name);

  // Under any policy but kFrozen, decisions that cannot be read count as none, with a line in the
  // log.
  absl::StatusOr<TunerCache> LoadOrGoOn(const CacheFolder& folder, const AdapterKey& adapter,
                                        Policy policy);

  Counters counters() const;

 private:
  const LogFunction log_;
  mutable std::mutex mutex_;
  Counters counters_;
  int64_t misses_ = 0;
  // By program. Finding one reads every decision file, so it stands until the next LoadOrGoOn.
  std::map<std::string, MissExplanation> causes_;
};

// The error of a miss under Policy::kFrozen.
absl::Status FrozenMiss(std::string_view line);

}  // namespace hone

#endif  // HONE_RUNTIME_LOOKUP_MISS_LOG_H_
