#include "hone/runtime/miss_log.h"

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"

namespace hone {

void MissLog::Say(std::string_view line) const {
  if (log_) {
    log_(line);
  } else {
    LOG(INFO) << line;
  }
}

void MissLog::Count(int64_t Counters::* counter) {
  const std::scoped_lock lock(mutex_);
  ++(counters_.*counter);
}

std::string MissLog::Miss(const CacheFolder& folder, const AdapterKey& adapter,
                          const TunerProgramKey& program, const ShapeKey& shape,
                          std::string_view name) {
  const MissExplanation why = ExplainMiss(folder, adapter, program, shape, name);
  std::string line = absl::StrCat(name, " has no decision for ", shape.ToString(), ": ", why.text);
  Say(line);
  const std::scoped_lock lock(mutex_);
  ++counters_.misses[why.cause];
  return line;
}

Counters MissLog::counters() const {
  const std::scoped_lock lock(mutex_);
  return counters_;
}

absl::StatusOr<TunerCache> LoadOrGoOn(const CacheFolder& folder, const AdapterKey& adapter,
                                      Policy policy, const MissLog& log) {
  absl::StatusOr<TunerCache> decisions = folder.LoadDecisions(adapter);
  if (decisions.ok() || policy == Policy::kFrozen) return decisions;
  log.Say(absl::StrCat("going on without stored decisions: ", decisions.status().message()));
  return TunerCache();
}

absl::Status FrozenMiss(std::string_view line) {
  return absl::NotFoundError(
      absl::StrCat(line, "; the policy is frozen, so tune it first, as HONE_POLICY=tune does"));
}

}  // namespace hone
