#ifndef HONE_BACKENDS_CUDA_MODULE_H_
#define HONE_BACKENDS_CUDA_MODULE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/cuda/context.h"
#include "hone/backends/cuda/type_probe.h"

namespace hone::cuda {

// A cubin, a fatbin or PTX, loaded into a context. The caller makes that context current.
class Module {
 public:
  struct Variable {
    CUdeviceptr address = 0;
    size_t bytes = 0;
  };

  static absl::StatusOr<std::unique_ptr<Module>> Load(const Context& context,
                                                      const std::string& image);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  // By the image's own name for it or, if only one fits, by its name in C++.
  absl::StatusOr<CUfunction> FindFunction(const std::string& name) const;
  std::optional<Variable> FindVariable(const std::string& name) const;
  // With only their sizes.
  std::vector<ProbedType> ParametersOf(CUfunction function) const;

 private:
  Module(const Context& context, CUmodule handle) : context_(context), handle_(handle) {}

  const Context& context_;
  CUmodule handle_;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_MODULE_H_
