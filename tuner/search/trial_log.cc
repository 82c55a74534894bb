#include "hone/tuner/search/trial_log.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "hone/backends/declared_argument.h"
#include "hone/keys/fingerprint.h"
#include "hone/problem/problem_keys.h"
#include "hone/tuner/search/bucket_shapes.h"
#include "hone/tuner/search/default_order.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// 2 equals 2.0, but as macros they make different kernels. So once a parameter's 2 has become 2.0,
// or the reverse, its trials say nothing about it.
void DropRetyped(std::vector<Trial>& trials, const Space& space) {
  const auto is_real = [](const Value& value) { return value.get_if<double>() != nullptr; };
  NameMap<absl::flat_hash_set<Value>> reals;
  for (const Axis& axis : space.axes()) {
    for (const Value& value : axis.values) {
      if (is_real(value)) reals[axis.name].insert(value);
    }
  }
  const auto retyped = [&](const Bindings::value_type& binding) {
    const auto axis = reals.find(binding.first);
    return is_real(binding.second) !=
           (axis != reals.end() && axis->second.contains(binding.second));
  };
  std::erase_if(trials, [&](const Trial& trial) {
    return std::ranges::any_of(trial.config, retyped) && space.Find(trial.config);
  });
}

}  // namespace

TrialLog::TrialLog(const Space& space, const TuneOptions& options)
    : space_(space), options_(options) {
  SetLeader(std::nullopt);
  if (options.journal != nullptr) Resume(*options.journal);
}

const TrialLog::Entry* TrialLog::Find(const Bindings& config) const {
  const auto found = by_config_.find(&config);
  return found == by_config_.end() ? nullptr : found->second;
}

double TrialLog::elapsed_s() const {
  return earlier_elapsed_s_ + absl::ToDoubleSeconds(absl::Now() - options_.started);
}

absl::Duration TrialLog::time_per_trial() const {
  return absl::Seconds(last_end_s_ - first_end_s_) / std::max<int64_t>(1, ends_ - 1);
}

void TrialLog::NoteEnd(const Trial& trial) {
  if (ends_++ == 0) first_end_s_ = trial.elapsed_s;
  last_end_s_ = std::max(last_end_s_, trial.elapsed_s);
}

void TrialLog::SetLeader(std::optional<Bindings> config) {
  leader_ = std::move(config);
  if (!options_.verification) return;
  reference_ = ReferenceLedBy(leader_.value_or(Bindings()));
  Workload workload = options_.verification->workload;
  workload.reference_config = leader_;
  workload_ = std::make_shared<const Workload>(std::move(workload));
}

const TrialLog::Entry* TrialLog::DefaultEntry() const {
  if (!options_.verification) return nullptr;
  const std::optional<Bindings>& declared = options_.verification->default_config;
  if (declared) return Find(*declared);
  return leader_ ? Find(*leader_) : nullptr;
}

std::optional<double> TrialLog::CostOf(const Trial& trial) const {
  if (!trial.ok()) return std::nullopt;
  return options_.objective ? options_.objective(trial) : trial.time_ms;
}

absl::Status TrialLog::Add(Trial trial) {
  // A compile error or a crash stands whatever the reference is.
  const bool judged = trial.ok() || trial.status == TrialStatus::kWrongOutput;
  trial.reference = judged ? reference_ : "";
  trial.elapsed_s = elapsed_s();
  NoteEnd(trial);
  if (options_.journal != nullptr) HONE_RETURN_IF_ERROR(options_.journal->Append(trial));
  const int64_t size_before = size_;
  std::optional<Config> point = space_.Find(trial.config);
  Insert(std::move(trial), std::move(point));
  measured_ += size_ - size_before;
  return absl::OkStatus();
}

std::string TrialLog::ReferenceLedBy(const Bindings& leader) const {
  const Verification& verification = *options_.verification;
  if (!verification.default_is_reference) return verification.reference_fingerprint;
  return Fingerprinter()
      .Add(verification.reference_fingerprint)
      .Add(ToString(verification.default_config.value_or(Bindings())))
      .Add(ToString(leader))
      .Finish();
}

bool TrialLog::MustRunAt(const Bindings& shape, const Bindings& config) const {
  if (!options_.verification || !options_.verification->audit.other_shapes) return false;
  const AuditScope& scope = options_.verification->audit;
  return BucketKey(*scope.problem, shape) == BucketKey(*scope.problem, scope.problem->shape) &&
         Admits(*scope.problem, scope.device, shape, config);
}

bool TrialLog::StillHolds(const Trial& trial) const {
  if (trial.ok()) return trial.reference == reference_;
  if (trial.transient || options_.retry_failures) return false;
  if (absl::StrContains(trial.reason, kReinterpretCure)) return false;
  if (trial.status == TrialStatus::kTimedOut && options_.trial_timeout &&
      absl::ToDoubleSeconds(*options_.trial_timeout) > trial.timeout_s) {
    return false;
  }
  if (!trial.failed_shape.empty() && !MustRunAt(trial.failed_shape, trial.config)) return false;
  return trial.reference.empty() || trial.reference == reference_ ||
         (options_.verification && trial.reference == ReferenceLedBy(trial.config));
}

// The journal tells the leader only if it has a trial of every configuration up to that one.
void TrialLog::RecallLeader(const std::vector<Trial>& trials) {
  DefaultOrder order(space_, *options_.verification);
  while (const std::optional<Bindings> config = order.Next()) {
    const auto trial = std::ranges::find(trials, *config, &Trial::config);
    if (trial == trials.end()) return;
    if (!trial->reference.empty() && trial->reference != ReferenceLedBy(*config)) return;
    if (trial->ok()) return SetLeader(config);
  }
}

void TrialLog::Resume(Journal& journal) {
  std::vector<Trial> trials = journal.TakeEarlierTrials();

  for (const Trial& trial : trials) NoteEnd(trial);
  earlier_elapsed_s_ = last_end_s_;
  for (const FinalRanking& verdict : journal.earlier().finals) {
    earlier_elapsed_s_ = std::max(earlier_elapsed_s_, verdict.elapsed_s);
  }
  DropRetyped(trials, space_);

  KeepLatest(trials);
  std::optional<Bindings> default_config;
  if (options_.verification && !trials.empty()) {
    RecallLeader(trials);
    default_config = options_.verification->default_config;
  }

  by_config_.reserve(trials.size());
  std::vector<Trial*> outdated;
  for (Trial& trial : trials) {
    std::optional<Config> point = space_.Find(trial.config);
    if (!point && trial.config != default_config && trial.config != leader_) continue;
    if (StillHolds(trial)) {
      Insert(std::move(trial), std::move(point));
    } else {
      outdated.push_back(&trial);
    }
  }
  std::ranges::stable_sort(
      outdated, {}, [](const Trial* trial) { return std::pair(!trial->ok(), trial->time_ms); });
  for (Trial* trial : outdated) outdated_.push_back(std::move(trial->config));
}

void TrialLog::Insert(Trial trial, std::optional<Config> point) {
  const std::optional<double> cost = CostOf(trial);
  Entry& added = entries_.emplace_back(Entry{std::move(trial), std::move(point), cost});
  const auto consider = [&](const Entry& entry) {
    if (entry.point && entry.cost && (best_ == nullptr || entry.cost < best_->cost)) best_ = &entry;
  };
  const auto [place, is_new] = by_config_.try_emplace(&added.trial.config, &added);
  if (is_new) {
    if (added.point) ++size_;
    consider(added);
    return;
  }
  *place->second = std::move(added);
  entries_.pop_back();
  best_ = nullptr;
  std::ranges::for_each(entries_, consider);
}

std::vector<Trial> TrialLog::TakeTrials() && {
  std::vector<Trial> trials;
  trials.reserve(size_);
  for (Entry& entry : entries_) {
    if (entry.point) trials.push_back(std::move(entry.trial));
  }
  return trials;
}

}  // namespace hone
