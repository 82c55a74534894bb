#ifndef HONE_KERNELS_BUILTIN_H_
#define HONE_KERNELS_BUILTIN_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/problem/problem.h"
#include "hone/space/value.h"

namespace hone {

// The problems that are compiled into hone, sorted.
std::vector<std::string> BuiltinProblemNames();

// kNotFound for any other name. Change the shape here, not by Problem::SetShape, since the buffers
// of reduce and topk follow its `type`.
absl::StatusOr<Problem> BuiltinProblem(std::string_view name, const Bindings& shape_changes = {});

}  // namespace hone

#endif  // HONE_KERNELS_BUILTIN_H_
