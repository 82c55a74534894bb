#ifndef HONE_BACKENDS_CUDA_FUNCTION_H_
#define HONE_BACKENDS_CUDA_FUNCTION_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/cuda/context.h"
#include "hone/backends/kernel_source.h"

namespace hone::cuda {

// A loaded function with the shape of its launches.
class Function {
 public:
  // The context must be current.
  static absl::StatusOr<Function> Create(const Context& context, CUfunction handle,
                                         const KernelSource& source);

  // Whether the device has room for such a launch.
  absl::Status CheckFits(const Dimensions& groups, uint64_t dynamic_shared_bytes) const;

  CUresult Launch(CUstream stream, const Dimensions& groups, uint32_t dynamic_shared_bytes,
                  void** parameters) const {
    if (has_attributes_) [[unlikely]]
      return LaunchWithAttributes(stream, groups, dynamic_shared_bytes, parameters);
    return context_->driver.cuLaunchKernel(handle_, groups[0], groups[1], groups[2], local_[0],
                                           local_[1], local_[2], dynamic_shared_bytes, stream,
                                           parameters, nullptr);
  }

  std::map<std::string, double> Resources() const;

 private:
  struct Configuration;

  Function(const Context& context, CUfunction handle, const KernelSource& source);

  uint32_t Attribute(CUfunction_attribute attribute) const;
  absl::Status CheckCluster(const Dimensions& groups, uint32_t dynamic_shared_bytes) const;
  absl::Status CheckAllResident(const Dimensions& groups, uint32_t dynamic_shared_bytes) const;
  CUresult LaunchWithAttributes(CUstream stream, const Dimensions& groups,
                                uint32_t dynamic_shared_bytes, void** parameters) const;

  const Context* context_;
  CUfunction handle_;
  Dimensions local_;
  Dimensions cluster_;
  bool cooperative_;
  bool has_attributes_ = false;
  uint32_t registers_;
  uint32_t most_threads_;
  uint32_t static_shared_bytes_;
  uint32_t stack_bytes_;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_FUNCTION_H_
