#ifndef HONE_SPACE_SPACE_H_
#define HONE_SPACE_SPACE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/space/expression.h"
#include "hone/space/plan_filter.h"
#include "hone/space/search_space.h"
#include "hone/space/value.h"

namespace hone {

// A point of one Space: for each axis, the position of its value. Nothing stored holds one,
// because positions change when a space grows. Space::Bind gives the form that lasts.
using Config = std::vector<uint32_t>;

struct Axis {
  std::string name;
  std::vector<Value> values;  // Distinct, in the author's order.
};

struct SpaceData;

// The valid configurations for one shape, device and filter. Immutable and cheap to copy.
class Space {
 public:
  struct Options {
    Bindings constants;  // The shape and the device's limits.
    PlanFilter filter;
    // Quantities that probably bear on the time, such as the workgroup's size, for a strategy's
    // model. One that cannot be evaluated is ignored.
    std::vector<Expression> hints;
  };

  // A space with no valid configuration is not an error: see WhyEmpty(). One that is too large to
  // list, and in which no valid configuration can be found, is. A pinned axis has one value.
  static absl::StatusOr<Space> Create(const SearchSpace& definition, const Options& options);
  // The space of exactly these configurations, which may repeat.
  static absl::StatusOr<Space> FromRows(std::vector<Axis> axes, const std::vector<Config>& rows,
                                        std::vector<Expression> hints = {});

  const std::vector<Axis>& axes() const;
  // The product of the axes' lengths. Exact up to 2^53.
  double cartesian_size() const;
  // The number of valid configurations, unless there are too many to list.
  std::optional<size_t> size() const;
  // Requires index < size(). The last axis varies fastest.
  Config operator[](size_t index) const;

  // If nothing is valid: which constraint rules everything out, or which pin conflicts with it.
  std::optional<std::string> WhyEmpty() const;

  // The valid configuration with exactly these names and values.
  std::optional<Config> Find(const Bindings& config) const;
  Bindings Bind(const Config& config) const;

  // A text that changes when the set of valid configurations does, and is the same in every run.
  std::string Signature() const;

 private:
  friend class Navigator;

  explicit Space(std::shared_ptr<const SpaceData> data) : data_(std::move(data)) {}

  std::shared_ptr<const SpaceData> data_;
};

// Whether `config` names exactly the parameters, with values that they allow, and meets every
// constraint; if not, kFailedPrecondition with the reason. Lists no space, so it is quick.
absl::Status CheckConfig(const SearchSpace& definition, const Bindings& constants,
                         const Bindings& config);

}  // namespace hone

#endif  // HONE_SPACE_SPACE_H_
