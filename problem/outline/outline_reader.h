#ifndef HONE_PROBLEM_OUTLINE_OUTLINE_READER_H_
#define HONE_PROBLEM_OUTLINE_OUTLINE_READER_H_

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "hone/backends/kernel_source.h"
#include "hone/keys/api.h"
#include "hone/problem/outline/kernel_outline.h"
#include "hone/problem/problem.h"

namespace hone {

// Reads a kernel as a compiler would with these macros, without a device. `entry` chooses among
// several kernels, and may give a template's arguments. If it needs macros that no guess can stand
// in for, the error names them.
absl::StatusOr<KernelOutline> OutlineKernel(const Source& source, Api api, std::string_view entry,
                                            std::span<const Definition> macros = {});

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_OUTLINE_READER_H_
