#include "hone/runtime/operations/operation_ranker.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/keys/fingerprint.h"
#include "hone/runtime/crashes/crash_record.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr char kOperation[] = "operation";

// The order of the operations is no part of it.
TunerProgramKey ChecksumOf(const ErasedOperationSet& set) {
  std::set<std::pair<std::string, std::string>> versions;
  for (const ErasedOperation& operation : set.operations)
    versions.emplace(operation.name, operation.version);
  Fingerprinter checksum;
  checksum.Add(kOperation).Add(set.name);
  for (const auto& [name, version] : versions) checksum.Add(name).Add(version);
  return TunerProgramKey(checksum.Finish());
}

ShapeKey KeyOf(const ErasedOperationSet& set) { return ShapeKey().AddExact("key", set.key); }

absl::StatusOr<std::vector<const ErasedOperation*>> ByPriority(const ErasedOperationSet& set) {
  std::vector<const ErasedOperation*> operations;
  for (const ErasedOperation& operation : set.operations) {
    if (std::ranges::count(set.operations, operation.name, &ErasedOperation::name) > 1) {
      return absl::InvalidArgumentError(absl::StrCat(set.name, " has two operations named ",
                                                     operation.name, "; winners go by name"));
    }
    if (operation.priority >= 0) operations.push_back(&operation);
  }
  if (operations.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(set.name, " has no operation for the key ", set.key));
  }
  std::ranges::stable_sort(operations, std::greater(), &ErasedOperation::priority);
  return operations;
}

}  // namespace

absl::StatusOr<std::unique_ptr<OperationRanker>> OperationRanker::Create(AdapterKey adapter,
                                                                         OperationOptions options) {
  HONE_ASSIGN_OR_RETURN(options.policy, ChoosePolicy(options.policy));
  HONE_ASSIGN_OR_RETURN(options.cache_dir, ChooseCacheRoot(options.cache_dir));
  std::unique_ptr<OperationRanker> ranker(
      new OperationRanker(std::move(adapter), std::move(options)));
  HONE_RETURN_IF_ERROR(ranker->LoadDecisions());
  return ranker;
}

OperationRanker::OperationRanker(AdapterKey adapter, OperationOptions options)
    : adapter_(std::move(adapter)),
      options_(std::move(options)),
      folder_(*options_.cache_dir),
      log_(options_.log) {}

absl::Status OperationRanker::LoadDecisions() {
  HONE_ASSIGN_OR_RETURN(TunerCache decisions, log_.LoadOrGoOn(folder_, adapter_, options_.policy));
  const std::scoped_lock lock(mutex_);
  decisions_ = std::move(decisions);
  return absl::OkStatus();
}

std::optional<Ranking> OperationRanker::Recall(const ErasedOperationSet& set) const {
  const std::scoped_lock lock(mutex_);
  const std::optional<Decision> decision = decisions_.GetDecision(ChecksumOf(set), KeyOf(set));
  if (!decision) return std::nullopt;
  Ranking ranking;
  for (Choice& choice : decision->Choices()) {
    const std::string name = choice.config[kOperation].ToString();
    const auto found = std::ranges::find(set.operations, name, &ErasedOperation::name);
    if (found != set.operations.end() && found->priority >= 0) ranking.push_back(name);
  }
  if (ranking.empty()) return std::nullopt;
  return ranking;
}

absl::StatusOr<Ranking> OperationRanker::Decide(const ErasedOperationSet& set) {
  HONE_ASSIGN_OR_RETURN(const std::vector<const ErasedOperation*> operations, ByPriority(set));
  if (tunes()) {
    // Another process may have done the work since the cache was read.
    HONE_RETURN_IF_ERROR(LoadDecisions());
    if (std::optional<Ranking> ranking = Recall(set)) return *std::move(ranking);
  }
  const std::string miss = log_.Miss(folder_, adapter_, ChecksumOf(set), KeyOf(set), set.name);
  if (options_.policy == Policy::kFrozen) return FrozenMiss(miss);
  if (tunes()) return Tune(set);
  Ranking ranking;
  for (const ErasedOperation* operation : operations) ranking.push_back(operation->name);
  return ranking;
}

absl::StatusOr<Ranking> OperationRanker::Tune(const ErasedOperationSet& set) {
  HONE_ASSIGN_OR_RETURN(const std::vector<const ErasedOperation*> operations, ByPriority(set));
  log_.Count(&Counters::tunings);
  const TunerProgramKey checksum = ChecksumOf(set);
  // A folder that cannot be written is reported below, when the decision is not stored.
  const auto record = CrashRecord::Open(folder_, adapter_, checksum, options_.retry_failures);
  const OperationTimes times = SearchOperations(operations, options_.max_tuning_time, options_.now,
                                                record.ok() ? record->get() : nullptr);
  const std::string place = absl::StrCat(set.name, " at ", set.key);
  for (const absl::Status& failure : times.failures) log_.Say(At(place, failure).message());
  if (times.fastest_first.empty()) {
    log_.Count(&Counters::failed_tunings);
    return At(absl::StrCat(place, ": no operation works"), times.failures.front());
  }
  Ranking ranking;
  std::vector<Choice> choices;
  for (const auto& [operation, time_ms] : times.fastest_first) {
    ranking.push_back(operation->name);
    choices.push_back({{{kOperation, operation->name}}, time_ms});
  }
  const Decision decision = {set.name, choices.front(), {choices.begin() + 1, choices.end()}};
  const absl::Status stored = folder_.StoreDecision(adapter_, checksum, KeyOf(set), decision);
  if (!stored.ok()) log_.Say(At(place + ": the decision could not be stored", stored).message());
  return ranking;
}

}  // namespace hone
