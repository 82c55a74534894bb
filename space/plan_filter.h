#ifndef HONE_SPACE_PLAN_FILTER_H_
#define HONE_SPACE_PLAN_FILTER_H_

#include <algorithm>
#include <string_view>
#include <utility>

#include "hone/space/value.h"

namespace hone {

// Pins some parameters and leaves the others to the tuner. Default-constructed, it pins nothing.
class PlanFilter {
 public:
  PlanFilter() = default;
  explicit PlanFilter(Bindings pins) : pins_(std::move(pins)) {}

  PlanFilter& Pin(std::string_view name, Value value) {
    pins_.insert_or_assign(name, std::move(value));
    return *this;
  }

  const Bindings& pins() const { return pins_; }
  bool empty() const { return pins_.empty(); }

  bool Admits(const Bindings& config) const {
    return std::ranges::all_of(pins_, [&](const auto& pin) {
      const auto found = config.find(pin.first);
      return found != config.end() && found->second == pin.second;
    });
  }

 private:
  Bindings pins_;
};

}  // namespace hone

#endif  // HONE_SPACE_PLAN_FILTER_H_
