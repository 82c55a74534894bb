#ifndef HONE_BACKENDS_OPENCL_KERNEL_H_
#define HONE_BACKENDS_OPENCL_KERNEL_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/context.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/image.h"
#include "hone/backends/opencl/program.h"
#include "hone/backends/opencl/sub_buffers.h"

namespace hone::opencl {

class OpenClKernel final : public Kernel {
 public:
  // From `binary`, unless that is empty.
  static absl::StatusOr<std::unique_ptr<Kernel>> Create(const Context& context,
                                                        const KernelSource& source,
                                                        std::string_view binary);
  ~OpenClKernel() override;

  std::string CodeFingerprint() const override;
  std::string Binary() const override;
  absl::Status Check(const Dimensions& groups,
                     std::span<const KernelArgument> arguments) const override;
  absl::Status Enqueue(void* stream, const Dimensions& groups,
                       std::span<const KernelArgument> arguments) const override;

  // `event` may be null. A launch of no groups does nothing, and makes no event.
  absl::Status Launch(cl_command_queue queue, const Dimensions& groups,
                      std::span<const KernelArgument> arguments, SubBuffers& sub_buffers,
                      cl_event* event) const;

 private:
  OpenClKernel(const Context& context, const KernelSource& source, Program program);

  absl::Status CheckWorkgroup() const;
  absl::Status CreateSamplers(std::span<const DeclaredArgument> arguments);
  // The callers of these hold `arguments_mutex_`.
  cl_int SetHandle(cl_uint index, void* handle) const;
  cl_int SetFields(cl_uint index, const KernelArgument* scalars) const;
  absl::Status SetArguments(std::span<const KernelArgument> arguments,
                            SubBuffers& sub_buffers) const;

  const Context& context_;
  std::string name_;
  Dimensions local_;
  std::string launch_fingerprint_;
  Program program_;
  std::map<size_t, OwnedSampler> samplers_;  // By position among the arguments.
  uint64_t static_local_bytes_;
  // A cl_kernel holds its arguments from when they are set until it is enqueued.
  mutable std::mutex arguments_mutex_;
  // The scalars that it holds, by position. A buffer is always set again, since a new one may have
  // a freed one's handle.
  mutable std::vector<Scalar> scalars_;
};

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_KERNEL_H_
