#ifndef HONE_BENCH_HEADER_CHOICE_FUNCTION_H_
#define HONE_BENCH_HEADER_CHOICE_FUNCTION_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/cache/decision.h"
#include "hone/cache/variant.h"
#include "hone/keys/key_text.h"

namespace hone {

// The C code that checks one choice at a shape, and fills in its launches.
struct ChoiceFunction {
  // For the parameters `shape`, with a number for each of the key's fields, and `choice`.
  std::string body;
  size_t most_definitions = 0;  // Of one launch.
  bool uses_math_library = false;
};

// `fields` are those of the decision's key, and `timed_shape` is one of its shapes. An error says
// why the choice cannot be offered.
absl::StatusOr<ChoiceFunction> FunctionOf(const Choice& choice, const Rules& rules,
                                          const std::vector<KeyField>& fields,
                                          const Bindings& timed_shape, const std::string& prefix);

}  // namespace hone

#endif  // HONE_BENCH_HEADER_CHOICE_FUNCTION_H_
