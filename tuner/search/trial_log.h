#ifndef HONE_TUNER_SEARCH_TRIAL_LOG_H_
#define HONE_TUNER_SEARCH_TRIAL_LOG_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "hone/cache/by_config.h"
#include "hone/cache/trial.h"
#include "hone/space/space.h"
#include "hone/tuner/tune_options.h"

namespace hone {

// The trials that stand for one space and one reference, from the journal and from this run.
class TrialLog {
 public:
  struct Entry {
    Trial trial;
    std::optional<Config> point;  // None for a default that lies outside the space.
    std::optional<double> cost;
  };

  // Takes over the journal's trials that still hold.
  TrialLog(const Space& space, const TuneOptions& options);
  TrialLog(const TrialLog&) = delete;
  TrialLog& operator=(const TrialLog&) = delete;

  const std::deque<Entry>& entries() const { return entries_; }
  const Entry* Find(const Bindings& config) const;
  const Entry* best() const { return best_; }
  // These two count the space's own trials.
  int64_t size() const { return size_; }
  int64_t measured() const { return measured_; }
  // Configurations whose earlier trials no longer hold, the most promising first.
  const std::vector<Bindings>& outdated() const { return outdated_; }
  // Search time, over all runs.
  double elapsed_s() const;
  // From one trial's end to the next, over all runs and spaces. It leaves out the start-up.
  absl::Duration time_per_trial() const;

  // The first of the DefaultOrder that works. Unless there is another reference, it is the
  // reference.
  const std::optional<Bindings>& leader() const { return leader_; }
  void SetLeader(std::optional<Bindings> config);
  // The declared default, and otherwise the leader.
  const Entry* DefaultEntry() const;
  // The workload with that reference.
  const std::shared_ptr<const Workload>& workload() const { return workload_; }
  const std::string& reference() const { return reference_; }

  std::optional<double> CostOf(const Trial& trial) const;

  // Journals a trial, which replaces any other of its configuration.
  absl::Status Add(Trial trial);

  // Those of the space, in order.
  std::vector<Trial> TakeTrials() &&;

 private:
  std::string ReferenceLedBy(const Bindings& leader) const;
  bool MustRunAt(const Bindings& shape, const Bindings& config) const;
  void RecallLeader(const std::vector<Trial>& trials);
  bool StillHolds(const Trial& trial) const;
  void Resume(Journal& journal);
  void NoteEnd(const Trial& trial);
  void Insert(Trial trial, std::optional<Config> point);

  const Space& space_;
  const TuneOptions& options_;
  std::deque<Entry> entries_;
  ByConfig<Entry*> by_config_;
  const Entry* best_ = nullptr;
  std::vector<Bindings> outdated_;
  int64_t size_ = 0;
  int64_t measured_ = 0;
  int64_t ends_ = 0;
  double first_end_s_ = 0;
  double last_end_s_ = 0;
  double earlier_elapsed_s_ = 0;
  std::optional<Bindings> leader_;
  std::shared_ptr<const Workload> workload_;
  std::string reference_;
};

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_TRIAL_LOG_H_
