#ifndef HONE_TUNER_VERIFY_CANONICAL_OUTPUTS_H_
#define HONE_TUNER_VERIFY_CANONICAL_OUTPUTS_H_

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "hone/problem/problem.h"
#include "hone/tuner/verify/elements.h"

namespace hone {

// An output with a `count` or an `order` has many right contents. Its canonical form is the same
// for all of them, and so can be compared element by element.

struct OutputContents {
  const Argument* output;
  std::vector<std::byte> elements;
  Bytes before;  // Empty unless the buffer is updated.
};

// Whether it has a count or an order, or another output's count reads it.
bool DecidesCanonicalForm(const Problem& problem, const Argument& output);

// Sorts what may come in any order, and resets what lies past a count: to what it was before, or to
// zero. `outputs` are those for which the function above holds.
absl::Status Canonicalize(const Bindings& constants, std::span<OutputContents> outputs);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_CANONICAL_OUTPUTS_H_
