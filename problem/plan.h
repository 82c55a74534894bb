#ifndef HONE_PROBLEM_PLAN_H_
#define HONE_PROBLEM_PLAN_H_

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/problem/problem.h"

namespace hone {

inline constexpr int64_t kMaxBufferBytes = int64_t{1} << 38;

struct PlannedLaunch {
  Source source;
  std::string entry;
  std::map<std::string, std::string> definitions;
  // The parameters that do nothing at all unless this kernel takes them.
  std::vector<std::string> kernel_only;
  std::array<uint32_t, 3> local = {1, 1, 1};
  std::array<uint32_t, 3> groups = {1, 1, 1};
  uint32_t subgroup_size = 0;
  std::vector<size_t> arguments;           // Positions in Problem::arguments.
  std::vector<DeclaredArgument> declared;  // One for each of those.
  bool timed = true;
  std::array<uint32_t, 3> cluster = {1, 1, 1};
  bool cooperative = false;
};

// One configuration at one shape, with no expression left in it.
struct Plan {
  std::vector<PlannedLaunch> launches;  // Those with no workgroups are left out.
  // For each of Problem::arguments that a launch takes: a scalar's bits, a buffer's bytes, or an
  // image's packed extent.
  std::vector<uint64_t> arguments;
};

// `constants` is what Constants() gives.
absl::StatusOr<Plan> Lower(const Problem& problem, Api api, const Bindings& constants,
                           const Bindings& config);
// `variant` has the values of the parameters in Problem::changes_result.
absl::StatusOr<Plan> LowerReference(const Problem& problem, Api api, const Bindings& constants,
                                    const Bindings& variant = {});

// By the argument's own type and length, which are the same in every configuration for an input or
// an output.
absl::StatusOr<uint64_t> BufferBytes(const Argument& buffer, const Bindings& variables,
                                     StepCount* count = nullptr);

// Finds what is wrong at this shape for every configuration, such as a length that is negative.
absl::Status CheckShape(const Problem& problem, const Bindings& constants);

// The launches' workgroup sizes and counts, for a strategy's model.
std::vector<Expression> GeometryHints(const Problem& problem);

}  // namespace hone

#endif  // HONE_PROBLEM_PLAN_H_
