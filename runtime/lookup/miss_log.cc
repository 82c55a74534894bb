#include "hone/runtime/lookup/miss_log.h"

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"

namespace hone {
namespace {

constexpr int64_t kMostMissesLogged = 1000;

}  // namespace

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
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = causes_.try_emplace(program.fingerprint());
  MissExplanation& why = entry->second;
  if (is_new) {
    why = ExplainMiss(folder, adapter, program, shape, name);
  } else if (why.cause == MissCause::kNewShape) {
    why.text = "it is tuned for other shapes only";
  }
  std::string line = absl::StrCat(name, " has no decision for ", shape.ToString(), ": ", why.text);
  ++counters_.misses[why.cause];
  const int64_t number = ++misses_;
  lock.unlock();
  if (number <= kMostMissesLogged) Say(line);
  if (number == kMostMissesLogged) Say("further misses are counted, but not logged");
  return line;
}

Counters MissLog::counters() const {
  const std::scoped_lock lock(mutex_);
  return counters_;
}

absl::StatusOr<TunerCache> MissLog::LoadOrGoOn(const CacheFolder& folder, const AdapterKey& adapter,
                                               Policy policy) {
  {
    const std::scoped_lock lock(mutex_);
    causes_.clear();
  }
  absl::StatusOr<TunerCache> decisions = folder.LoadDecisions(adapter);
  if (decisions.ok() || policy == Policy::kFrozen) return decisions;
  Say(absl::StrCat("going on without stored decisions: ", decisions.status().message()));
  return TunerCache();
}

absl::Status FrozenMiss(std::string_view line) {
  return absl::NotFoundError(
      absl::StrCat(line, "; the policy is frozen, so tune it first, as HONE_POLICY=tune does"));
}

}  // namespace hone
