#include "hone/tuner/trial_log.h"

#include <algorithm>
#include <utility>

#include "hone/keys/fingerprint.h"
#include "hone/util/status_macros.h"

namespace hone {

TrialLog::TrialLog(const Space& space, const TuneOptions& options)
    : space_(space), options_(options) {
  SetLeader(std::nullopt);
  if (options.journal != nullptr) Resume(options.journal->earlier());
}

const TrialLog::Entry* TrialLog::Find(const Bindings& config) const {
  const auto found = positions_.find(ToString(config));
  return found == positions_.end() ? nullptr : &entries_[found->second];
}

double TrialLog::elapsed_s() const {
  return earlier_elapsed_s_ + absl::ToDoubleSeconds(absl::Now() - options_.started);
}

void TrialLog::SetLeader(std::optional<Bindings> config) {
  leader_ = std::move(config);
  if (!options_.verification) return;
  reference_ = ReferenceLedBy(leader_.value_or(Bindings()));
  if (workload_ != nullptr && !options_.verification->default_is_reference) return;
  Workload workload = options_.verification->workload;
  if (options_.verification->default_is_reference) workload.reference_config = leader_;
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
  const int64_t size_before = size_;
  HONE_RETURN_IF_ERROR(Record(std::move(trial)));
  measured_ += size_ - size_before;
  return absl::OkStatus();
}

absl::Status TrialLog::AddFailureElsewhere(Trial trial) {
  trial.reference = ReferenceElsewhere(trial.config);
  return Record(std::move(trial));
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

std::string TrialLog::ReferenceElsewhere(const Bindings& config) const {
  Fingerprinter fingerprint;
  fingerprint.Add(reference_);
  for (const FurtherShape& further : options_.verification->further_shapes) {
    if (further.admits(config)) fingerprint.Add(ToString(further.shape));
  }
  return fingerprint.Finish();
}

bool TrialLog::StillHolds(const Trial& trial) const {
  if (trial.ok()) return trial.reference == reference_;
  if (trial.transient || options_.retry_failures) return false;
  if (trial.status == TrialStatus::kTimedOut && options_.trial_timeout &&
      absl::ToDoubleSeconds(*options_.trial_timeout) > trial.timeout_s) {
    return false;
  }
  return trial.reference.empty() || trial.reference == reference_ ||
         (options_.verification && (trial.reference == ReferenceLedBy(trial.config) ||
                                    trial.reference == ReferenceElsewhere(trial.config)));
}

void TrialLog::Resume(const JournalContents& journal) {
  std::optional<Bindings> default_config;
  if (options_.verification) {
    const auto leader = std::ranges::find_if(journal.trials, [&](const Trial& trial) {
      return trial.ok() && trial.reference == ReferenceLedBy(trial.config);
    });
    if (leader != journal.trials.end()) SetLeader(leader->config);
    default_config = options_.verification->default_config;
  }

  // A configuration keeps its first place and its last trial.
  absl::flat_hash_map<std::string, size_t> places;
  std::vector<const Trial*> latest;
  for (const Trial& trial : journal.trials) {
    earlier_elapsed_s_ = std::max(earlier_elapsed_s_, trial.elapsed_s);
    const auto [place, is_new] = places.try_emplace(ToString(trial.config), latest.size());
    if (is_new) latest.emplace_back();
    latest[place->second] = &trial;
  }
  for (const Verdict& verdict : journal.verdicts) {
    earlier_elapsed_s_ = std::max(earlier_elapsed_s_, verdict.elapsed_s);
  }

  std::vector<const Trial*> outdated;
  for (const Trial* trial : latest) {
    std::optional<Config> point = space_.Find(trial->config);
    if (!point && trial->config != (default_config ? default_config : leader_)) continue;
    if (StillHolds(*trial)) {
      Insert(*trial, std::move(point));
    } else {
      outdated.push_back(trial);
    }
  }
  std::ranges::stable_sort(
      outdated, {}, [](const Trial* trial) { return std::pair(!trial->ok(), trial->time_ms); });
  for (const Trial* trial : outdated) outdated_.push_back(trial->config);
}

absl::Status TrialLog::Record(Trial trial) {
  trial.elapsed_s = elapsed_s();
  if (options_.journal != nullptr) HONE_RETURN_IF_ERROR(options_.journal->Append(trial));
  std::optional<Config> point = space_.Find(trial.config);
  Insert(std::move(trial), std::move(point));
  return absl::OkStatus();
}

void TrialLog::Insert(Trial trial, std::optional<Config> point) {
  const auto [place, is_new] = positions_.try_emplace(ToString(trial.config), entries_.size());
  if (is_new) entries_.emplace_back();
  if (is_new && point) ++size_;
  const std::optional<double> cost = CostOf(trial);
  entries_[place->second] = {std::move(trial), std::move(point), cost};

  if (!is_new) best_.reset();
  for (size_t position = is_new ? place->second : 0; position < entries_.size(); ++position) {
    const Entry& entry = entries_[position];
    if (entry.point && entry.cost && (!best_ || entry.cost < best()->cost)) best_ = position;
  }
}

}  // namespace hone
