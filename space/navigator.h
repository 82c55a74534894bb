#ifndef HONE_SPACE_NAVIGATOR_H_
#define HONE_SPACE_NAVIGATOR_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "hone/space/rng.h"
#include "hone/space/space.h"

namespace hone {

class AxisFunction;
class Solver;

// How a strategy moves in a space, listed or not. It belongs to one thread.
class Navigator {
 public:
  explicit Navigator(Space space);
  ~Navigator();

  const Space& space() const { return space_; }

  // Requires a position on every axis.
  bool IsValid(const Config& config);
  // A valid configuration, if one can be found. Uniform if the space is listed.
  std::optional<Config> Sample(Rng& rng);
  // Every valid configuration in turn.
  std::optional<Config> Next();

  // The values of the space's hints, and of the terms that its constraints compare or divide,
  // where they depend on the configuration. NaN stands for one that is no number here.
  std::vector<double> Quantities(const Config& config);

 private:
  Space space_;
  std::unique_ptr<Solver> solver_;  // Only if the space is not listed.
  size_t next_row_ = 0;
  std::vector<AxisFunction> quantities_;
};

}  // namespace hone

#endif  // HONE_SPACE_NAVIGATOR_H_
