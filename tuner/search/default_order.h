#ifndef HONE_TUNER_SEARCH_DEFAULT_ORDER_H_
#define HONE_TUNER_SEARCH_DEFAULT_ORDER_H_

#include <cstddef>
#include <memory>
#include <optional>

#include "hone/space/space.h"
#include "hone/strategies/strategy.h"
#include "hone/tuner/tune_options.h"

namespace hone {

// The configurations that may be the default, in the order in which they get the chance: the
// declared one, the first of the space, and then a sample of it. The first that works is the
// default. The order depends on the problem alone, so that no pin, strategy or earlier run can
// decide what the reference is.
class DefaultOrder {
 public:
  // Both must outlive it.
  DefaultOrder(const Space& space, const Verification& verification)
      : searched_(space), verification_(verification) {}

  // None once all have been given. One may come twice.
  std::optional<Bindings> Next();

 private:
  const Space& searched_;
  const Verification& verification_;
  bool gave_declared_ = false;
  std::optional<Space> space_;
  size_t next_in_order_ = 0;
  std::unique_ptr<Strategy> sampler_;
};

}  // namespace hone

#endif  // HONE_TUNER_SEARCH_DEFAULT_ORDER_H_
