#ifndef HONE_RUNTIME_OPERATIONS_OPERATION_RANKER_H_
#define HONE_RUNTIME_OPERATIONS_OPERATION_RANKER_H_

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/tuner_cache.h"
#include "hone/keys/adapter_key.h"
#include "hone/runtime/lookup/miss_log.h"
#include "hone/runtime/operations/operation_search.h"
#include "hone/runtime/policy.h"

namespace hone {

struct OperationOptions {
  // $HONE_POLICY overrides it. Operations borrow their caller's data, so they cannot be tuned in
  // the background: that policy tunes on first use.
  Policy policy = Policy::kTuneOnFirstUse;
  std::optional<std::filesystem::path> cache_dir;     // $HONE_CACHE_DIR overrides it.
  absl::Duration max_tuning_time = absl::Seconds(1);  // For timing one key.
  bool retry_failures = false;                        // Those that took an earlier process down.
  LogFunction log;
  std::function<absl::Time()> now = absl::Now;
};

// An operation set with its types erased.
struct ErasedOperationSet {
  std::string name;
  std::string key;
  std::vector<ErasedOperation> operations;
};

// Names of operations, the best first.
using Ranking = std::vector<std::string>;

// Times operations, and keeps their rankings in the cache. Thread-safe.
class OperationRanker {
 public:
  static absl::StatusOr<std::unique_ptr<OperationRanker>> Create(AdapterKey adapter,
                                                                 OperationOptions options);

  std::optional<Ranking> Recall(const ErasedOperationSet& set) const;
  // After a miss: tunes, fails or ranks by priority, as the policy says.
  absl::StatusOr<Ranking> Decide(const ErasedOperationSet& set);

  bool tunes() const { return Tunes(options_.policy); }
  Counters counters() const { return log_.counters(); }

 private:
  OperationRanker(AdapterKey adapter, OperationOptions options);

  absl::Status LoadDecisions();
  absl::StatusOr<Ranking> Tune(const ErasedOperationSet& set);

  const AdapterKey adapter_;
  const OperationOptions options_;
  const CacheFolder folder_;
  MissLog log_;
  mutable std::mutex mutex_;
  TunerCache decisions_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_OPERATIONS_OPERATION_RANKER_H_
