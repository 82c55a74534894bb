#ifndef HONE_TUNER_DECISIONS_DEFAULT_CONFIG_H_
#define HONE_TUNER_DECISIONS_DEFAULT_CONFIG_H_

#include <optional>

#include "absl/status/statusor.h"
#include "hone/problem/problem.h"

namespace hone {

// The space without what depends on the shape or the device. A parameter whose values do has its
// value in `config`.
SearchSpace Unconditional(const Problem& problem, const Bindings& constants,
                          const Bindings& config);

// The problem's [defaults], completed with the first valid values of what they leave out. None if
// there are none, or if this shape or device rules them out; an error if every one would.
absl::StatusOr<std::optional<Bindings>> DeclaredDefault(const Problem& problem,
                                                        const Bindings& constants);

// What to run when nothing has been measured: that, and else the first valid configuration.
absl::StatusOr<Bindings> DefaultConfig(const Problem& problem, const Bindings& constants);

}  // namespace hone

#endif  // HONE_TUNER_DECISIONS_DEFAULT_CONFIG_H_
