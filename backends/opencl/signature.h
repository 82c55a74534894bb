#ifndef HONE_BACKENDS_OPENCL_SIGNATURE_H_
#define HONE_BACKENDS_OPENCL_SIGNATURE_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/cl.h"

namespace hone::opencl {

// A kernel's parameters, as far as the driver tells.
class Signature {
 public:
  // The program must have been built with -cl-kernel-arg-info.
  explicit Signature(cl_kernel kernel);

  absl::Status Check(std::span<const KernelArgument> arguments, uint64_t view_alignment) const;

 private:
  struct Parameter {
    std::string name;
    std::string type;
    cl_kernel_arg_address_qualifier address_space = 0;  // 0 where the driver does not say.
  };

  static absl::Status CheckOne(const Parameter& parameter, const KernelArgument& argument,
                               uint64_t view_alignment);

  std::vector<Parameter> parameters_;
};

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_SIGNATURE_H_
