#ifndef HONE_TUNER_SEARCH_AUDIT_H_
#define HONE_TUNER_SEARCH_AUDIT_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/executable.h"
#include "hone/tuner/search/trial_log.h"
#include "hone/tuner/tune_options.h"

namespace hone {

// Verifies finalists far more thoroughly than a trial does: over many launches, at other shapes of
// their bucket, and on other inputs. It needs an idle evaluator.
class Audit {
 public:
  enum class Reach : uint8_t { kBucket, kOwnShape };

  // `workload` is the search's, with the reference to use. The others must outlive the audit.
  Audit(Evaluator& evaluator, const TrialLog& log, std::shared_ptr<const Workload> workload,
        const TuneOptions& options, Reach reach = Reach::kBucket);

  // Returns a failed trial for each that falls. Those that have passed before are not run again.
  // kCancelled if the user interrupts.
  absl::StatusOr<std::vector<Trial>> Run(const std::vector<Bindings>& configs);

  // The other shapes at which a configuration that stands has run, and was right.
  std::vector<Bindings> ShapesPassedBy(const Bindings& config) const;

  // Why other shapes could not be verified, if that is so.
  const std::optional<std::string>& obstacle() const { return obstacle_; }

 private:
  struct Check {
    Bindings shape;
    InputPattern pattern;
    bool staggers = false;

    std::string Name() const;
  };

  absl::Status RunOnOtherInputs();
  absl::StatusOr<Plan> PlanOf(const Bindings& shape, const Bindings& config) const;
  std::vector<Bindings> ConfigsToStagger() const;
  void PlanCompiles();
  absl::StatusOr<bool> RunPattern(const InputPattern& pattern, bool at_every_shape);
  absl::StatusOr<bool> RunCheck(const Check& check, std::vector<Bindings> configs);
  absl::StatusOr<std::shared_ptr<const Workload>> WorkloadOf(const Check& check) const;
  absl::StatusOr<std::vector<Trial>> Verify(const Check& check,
                                            const std::vector<Bindings>& configs);
  bool IsTheProblemsFault(const Check& check, const std::vector<Trial>& trials) const;
  void Reject(const Check& check, Trial trial);
  void GiveUpOtherShapes(const Check& check, std::string_view cause);
  const std::vector<Bindings>& ShapesOf(const Bindings& config);
  bool IsCheap() const;

  Evaluator& evaluator_;
  const TrialLog& log_;
  const std::shared_ptr<const Workload> workload_;
  const TuneOptions& options_;
  const AuditScope& scope_;
  bool leaves_own_shape_;
  std::optional<std::string> obstacle_;
  std::optional<bool> leaves_default_range_;  // Known once the range's edges have been tried.
  std::map<std::string, std::vector<Bindings>> shapes_;  // By configuration.
  std::map<std::string, std::set<std::string>> passed_;  // Configurations by check.
  std::set<std::string> unusable_;                       // Checks on which the reference fails.
  // It is tried first from then on, since the next best often share the fault.
  std::optional<Check> last_fatal_;
  std::set<std::pair<SourceKey, bool>> compiled_;  // With whether it is staggered.
  std::vector<Request> compiles_;                  // They go along with the next check.
  std::vector<Bindings> standing_;
  std::vector<Trial> fallen_;
};

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_AUDIT_H_
