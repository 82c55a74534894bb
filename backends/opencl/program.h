#ifndef HONE_BACKENDS_OPENCL_PROGRAM_H_
#define HONE_BACKENDS_OPENCL_PROGRAM_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/opencl/context.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/signature.h"

namespace hone::opencl {

// A built program, and the one of its kernels that a source names.
struct Program {
  // From `binary`, unless that is empty.
  static absl::StatusOr<Program> Create(const Context& context, const KernelSource& source,
                                        std::string_view binary);

  // Empty where the driver has none, or the context has other devices too.
  std::string Binary() const;

  OwnedProgram handle;
  OwnedKernel kernel;
  Signature signature;
  std::string text_fingerprint;  // Of the source with its macros.
};

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_PROGRAM_H_
