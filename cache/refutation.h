#ifndef HONE_CACHE_REFUTATION_H_
#define HONE_CACHE_REFUTATION_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "hone/cache/journal.h"
#include "hone/cache/trial.h"
#include "hone/cache/tuner_cache.h"

// Which failures count against a stored choice, and at which shapes it goes for them.

namespace hone {

// Only a problem says which of its shape values are bucketed, but its keys show it.
std::set<std::string> BucketedNames(const std::vector<ShapeKey>& keys);
// Whether the key agrees with `shape` in every value that is not bucketed.
bool HasExactValuesOf(const ShapeKey& key, const Bindings& shape,
                      const std::set<std::string>& bucketed);

// The configurations that fail at one shape through their own fault, by one set of criteria.
class Failures {
 public:
  explicit Failures(Criteria criteria) : criteria_(std::move(criteria)) {}

  // Later trials replace earlier ones. A verdict on an output counts only if `judged_by` holds for
  // these criteria.
  void Add(const Trial& trial, const Criteria& judged_by);
  void Add(const JournalContents& journal);

  std::optional<TrialStatus> Of(const Bindings& config) const;
  bool empty() const { return by_config_.empty(); }
  // Adds those of another shape's failures that say something about this one.
  void AddWrongResults(const Failures& elsewhere);

 private:
  Criteria criteria_;
  std::map<std::string, TrialStatus> by_config_;
};

// A change to one stored decision.
struct DecisionEdit {
  std::string variant;
  ShapeKey key;
  std::optional<Decision> decision;  // None erases it.
  // The winner that this removes, if any, and why.
  std::optional<Bindings> removed_winner;
  std::string cause;

  void ApplyTo(TunerCache& cache, const TunerProgramKey& program) const;
};

// The edit that drops the choices to which `objection` gives a cause. None if there are none. A
// runner-up that moves up serves until its shape has been searched again.
std::optional<DecisionEdit> DropChoices(
    const ShapeKey& key, const Decision& decision,
    absl::FunctionRef<std::optional<std::string>(const Bindings& config)> objection);

// What the failures at `shape` mean for one variant's decisions. A configuration with a wrong
// result goes at every shape that has the same exact values. One that cannot run goes from the
// decisions that serve `shape`. A timeout removes nothing, since the limit may be at fault.
std::vector<DecisionEdit> Refute(const TunerCache& cache, const TunerProgramKey& program,
                                 const std::string& variant, const Bindings& shape,
                                 const Failures& failures);

}  // namespace hone

#endif  // HONE_CACHE_REFUTATION_H_
