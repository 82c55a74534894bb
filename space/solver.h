#ifndef HONE_SPACE_SOLVER_H_
#define HONE_SPACE_SOLVER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hone/space/rng.h"
#include "space/axis_function.h"
#include "space/space_data.h"

namespace hone {

// Finds the configurations that meet a space's constraints. It sets one axis after another, and
// tests each constraint as soon as that constraint's axes are set. No axis may be empty.
class Solver {
 public:
  // A configuration that no constraint rules out, but for which one cannot be evaluated.
  struct Fault {
    size_t constraint;
    Config config;
  };

  // `space` must outlive the solver.
  explicit Solver(const SpaceData& space);

  // Every valid configuration, sorted. nullopt at a fault, or past either limit.
  std::optional<std::vector<RowCodec::Row>> List(size_t max_rows, int64_t max_work);
  // A valid configuration, unless `max_work` steps find none. Uniform where they are common.
  std::optional<Config> Sample(Rng& rng, int64_t max_work);
  // Each valid configuration in turn, until there is none or `max_work` steps find none.
  std::optional<Config> Next(int64_t max_work);
  bool IsValid(const Config& config);

  // The first that List or Sample met.
  const std::optional<Fault>& fault() const { return fault_; }
  // The constraint that has ruled out the largest share of what it was asked about.
  size_t Strictest() const;
  // Whether that share is everything.
  bool NeverMet(size_t constraint) const { return constraints_[constraint].passed == 0; }

 private:
  enum class ConstraintState : uint8_t { kUnknown, kMet, kBroken, kFaulty };

  struct Constraint {
    AxisFunction function;
    std::vector<std::pair<size_t, size_t>> strides;  // Into `verdicts`, by axis.
    std::vector<ConstraintState> verdicts;           // Empty if there would be too many.
    int64_t asked = 0;
    int64_t passed = 0;
  };

  // A constraint that lacks only this axis, which lies several levels further down.
  struct LookAhead {
    size_t constraint;
    size_t axis;
  };

  struct Level {
    size_t axis = 0;
    uint32_t length = 0;
    std::vector<size_t> constraints;  // Those whose last axis this is.
    std::vector<LookAhead> look_aheads;
  };

  // A depth-first walk that can pause. Each level's values begin at `start` and wrap around.
  struct Walk {
    struct Step {
      uint32_t start = 0;
      uint32_t tried = 0;
      bool faulty = false;    // At this level or above.
      RowCodec::Row row = 0;  // Of this level and those above, when listing.
    };
    Config config;
    std::vector<Step> steps;
    int depth = 0;  // Negative once the walk is over.
  };

  void OrderAxes();
  Walk BeginWalk() const;
  ConstraintState Test(size_t index, const Config& config);
  bool CanBeMet(const LookAhead& look_ahead, Config& config);
  // Calls `visit` for valid configurations until it returns false, or `work_` reaches `limit`.
  template <typename Visit>
  void Continue(Walk& walk, int64_t limit, Visit visit);
  void NoteFault(const Config& config);

  const SpaceData& space_;
  std::vector<Constraint> constraints_;
  std::vector<Level> levels_;
  Walk cursor_;
  int64_t work_ = 0;
  std::optional<Fault> fault_;
};

}  // namespace hone

#endif  // HONE_SPACE_SOLVER_H_
