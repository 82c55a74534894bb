#ifndef HONE_BACKENDS_OPENCL_SIGNATURE_H_
#define HONE_BACKENDS_OPENCL_SIGNATURE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/type_probe.h"

namespace hone::opencl {

// A kernel's parameters, and which of a launch's arguments fill each.
class Signature {
 public:
  struct Parameter {
    std::string name;
    std::string type;                            // As the source spells it.
    std::optional<DeclaredArgument::Kind> kind;  // Empty where the driver does not say.
    uint32_t size = 0;                           // Of a value, or 0 where it is not known.
    // A vector or a struct takes several scalars, and these are their places in it.
    std::vector<uint32_t> offsets;

    size_t argument_count() const { return offsets.empty() ? 1 : offsets.size(); }
  };

  // Checks the declared types, as far as the driver and `probe` tell the kernel's. The program
  // must have been built with -cl-kernel-arg-info. Even after an error, `probe` has been asked all
  // that matters.
  static absl::StatusOr<Signature> Create(cl_kernel kernel,
                                          std::span<const DeclaredArgument> declared,
                                          TypeProbe& probe);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  size_t argument_count() const { return argument_count_; }

  absl::Status Check(std::span<const KernelArgument> arguments, uint64_t view_alignment) const;

 private:
  explicit Signature(std::vector<Parameter> parameters);

  std::vector<Parameter> parameters_;
  size_t argument_count_ = 0;
};

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_SIGNATURE_H_
