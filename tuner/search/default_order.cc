#include "hone/tuner/search/default_order.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "hone/strategies/random.h"

namespace hone {
namespace {

// Neighbours in a space tend to fail alike, so after this many the rest are sampled.
constexpr size_t kTakenInOrder = 16;

}  // namespace

std::optional<Bindings> DefaultOrder::Next() {
  if (!std::exchange(gave_declared_, true) && verification_.default_config) {
    return verification_.default_config;
  }
  if (!space_) {
    space_ = verification_.unpinned_space ? verification_.unpinned_space().value_or(searched_)
                                          : searched_;
  }
  if (next_in_order_ < std::min(kTakenInOrder, space_->size().value_or(0))) {
    return space_->Bind((*space_)[next_in_order_++]);
  }
  if (sampler_ == nullptr) sampler_ = CreateStrategy(Random(), {*space_}).value();
  const std::vector<Config> sample = sampler_->Ask(1);
  if (sample.empty()) return std::nullopt;
  return space_->Bind(sample.front());
}

}  // namespace hone
