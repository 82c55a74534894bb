#ifndef HONE_PROBLEM_ARGUMENT_VALUE_H_
#define HONE_PROBLEM_ARGUMENT_VALUE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/problem/problem.h"

namespace hone {

// An argument's `value` can give every number of its type. Besides what expressions can, it may
// name inf and nan, or be a whole constant that they have no room for, such as 2**64 - 1.

// Reports a mistake in it, or a name that is not among `known`.
absl::Status CheckValue(const Expression& value, std::vector<std::string> known);

// A scalar's bits as `type`.
absl::StatusOr<uint64_t> ScalarBits(const Expression& value, ElementType type,
                                    const Bindings& variables, StepCount& count);

// Fills an input that has a `value`.
absl::Status FillByValue(const Argument& input, const Bindings& constants, std::span<std::byte> to);

}  // namespace hone

#endif  // HONE_PROBLEM_ARGUMENT_VALUE_H_
