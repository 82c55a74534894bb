#include "hone/tuner/search/second_opinion.h"

#include "absl/strings/str_cat.h"
#include "hone/tuner/search/audit.h"
#include "hone/tuner/search/await.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::StatusOr<bool> ANeighbourAgrees(const Space& space,
                                      const std::shared_ptr<const Workload>& workload,
                                      Evaluator& evaluator, const TuneOptions& options) {
  const Bindings& reference = *workload->reference_config;
  for (const Axis& axis : space.axes()) {
    for (const Value& value : axis.values) {
      Bindings neighbour = reference;
      neighbour[axis.name] = value;
      if (neighbour == reference || !space.Find(neighbour)) continue;
      HONE_ASSIGN_OR_RETURN(const std::vector<Trial> trials,
                            AwaitVerification(evaluator, {neighbour}, workload, options));
      if (trials.front().ok()) return true;
      break;
    }
  }
  return false;
}

absl::StatusOr<std::vector<Bindings>> FindConsensus(const std::vector<Bindings>& configs,
                                                    bool audits, Evaluator& evaluator,
                                                    const TrialLog& log,
                                                    const TuneOptions& options) {
  // A majority has a member in the first half.
  for (size_t first = 0; 2 * first < configs.size(); ++first) {
    Workload workload = *log.workload();
    workload.reference_config = configs[first];
    const auto shared = std::make_shared<const Workload>(std::move(workload));
    std::vector<Bindings> agreeing(configs.begin() + static_cast<ptrdiff_t>(first), configs.end());
    Audit audit(evaluator, log, shared, options);
    const absl::StatusOr<std::vector<Trial>> trials =
        audits ? audit.Run(agreeing) : AwaitVerification(evaluator, agreeing, shared, options);
    if (absl::IsCancelled(trials.status())) return trials.status();
    // One that is no use as a reference, such as one that does nothing, proves nothing.
    if (!trials.ok() || audit.obstacle()) continue;
    for (const Trial& trial : *trials) {
      if (!trial.ok()) std::erase(agreeing, trial.config);
    }
    if (agreeing.size() >= 2 && 2 * agreeing.size() > configs.size()) return agreeing;
  }
  return std::vector<Bindings>();
}

bool ReferenceHasFallen(const TrialLog& log, const TuneOptions& options) {
  return options.verification->default_is_reference && log.leader() &&
         log.Find(*log.leader()) != nullptr && !log.Find(*log.leader())->trial.ok();
}

absl::StatusOr<std::optional<std::string>> DoubtAboutDefault(Evaluator& evaluator,
                                                             const TrialLog& log,
                                                             const TuneOptions& options) {
  if (!options.verification->default_is_reference || !log.leader()) return std::nullopt;
  const std::string subject =
      absl::StrCat("The default (", ToString(*log.leader()), ") is the reference, but ");
  if (ReferenceHasFallen(log, options)) {
    return absl::StrCat(subject, "it failed in the finals: ", log.Find(*log.leader())->trial.reason,
                        ". The next run takes the next configuration that works as the reference.");
  }
  std::vector<const Trial*> wrong;
  size_t right = 0;
  for (const TrialLog::Entry& entry : log.entries()) {
    if (entry.trial.ok()) ++right;
    if (entry.trial.status == TrialStatus::kWrongOutput) wrong.push_back(&entry.trial);
  }
  if (wrong.size() <= right) return std::nullopt;
  std::vector<Bindings> sample(std::min(wrong.size(), kMismatchesCompared));
  for (size_t index = 0; index < sample.size(); ++index) {
    sample[index] = wrong[index * wrong.size() / sample.size()]->config;
  }
  HONE_ASSIGN_OR_RETURN(const std::vector<Bindings> consensus,
                        FindConsensus(sample, /*audits=*/true, evaluator, log, options));
  if (consensus.size() * wrong.size() <= right * sample.size()) return std::nullopt;
  return absl::StrCat(subject, "it is in the minority: ", right,
                      " configuration(s) give its output and ", wrong.size(),
                      " do not. Most of those, such as ", ToString(consensus.front()),
                      ", agree with each other. Against the default, ",
                      log.Find(consensus.front())->trial.reason, ". ", kReferenceCure);
}

}  // namespace hone
