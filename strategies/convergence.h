#ifndef HONE_STRATEGIES_CONVERGENCE_H_
#define HONE_STRATEGIES_CONVERGENCE_H_

#include <cstdint>
#include <optional>

#include "hone/space/space.h"

namespace hone {

// Decides when a search with no budget has stopped paying.
class ConvergenceRule {
 public:
  explicit ConvergenceRule(const Space& space);

  // Takes every trial in order. nullopt is a failure.
  void Add(std::optional<double> cost);

  // Keeps the best cost, but starts waiting for an improvement afresh: the space has changed.
  void Restart();

  bool converged() const;

 private:
  int64_t patience_;
  int64_t trials_ = 0;
  int64_t last_gain_ = 0;  // The trial that set `milestone_`.
  std::optional<double> milestone_;
};

}  // namespace hone

#endif  // HONE_STRATEGIES_CONVERGENCE_H_
