#include "hone/backends/opencl/kernel.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/backends/checks.h"
#include "hone/backends/device.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/context.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/sub_buffers.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::opencl {

absl::StatusOr<std::unique_ptr<Kernel>> OpenClKernel::Create(const Context& context,
                                                             const KernelSource& source,
                                                             std::string_view binary) {
  HONE_RETURN_IF_ERROR(CheckSource(source, context.info.limits));
  HONE_ASSIGN_OR_RETURN(Program program, Program::Create(context, source, binary));
  std::unique_ptr<OpenClKernel> kernel(new OpenClKernel(context, source, std::move(program)));
  HONE_RETURN_IF_ERROR(kernel->CreateSamplers(source.arguments));
  HONE_RETURN_IF_ERROR(kernel->CheckWorkgroup());
  HONE_RETURN_IF_ERROR(CheckLocalMemory(kernel->static_local_bytes_, context.info.limits));
  return kernel;
}

OpenClKernel::OpenClKernel(const Context& context, const KernelSource& source, Program program)
    : context_(context),
      name_(source.name),
      local_(source.local),
      launch_fingerprint_(Fingerprinter()
                              .Add(source.entry)
                              .Add(absl::StrJoin(source.options, " "))
                              .Add(absl::StrJoin(source.local, " "))
                              .Finish()),
      program_(std::move(program)),
      // Asked now, because later answers include whichever __local arguments were set last.
      static_local_bytes_(Query<cl_ulong>(clGetKernelWorkGroupInfo, program_.kernel.get(),
                                          context.device, CL_KERNEL_LOCAL_MEM_SIZE)),
      scalars_(program_.signature.parameters().size()) {}

OpenClKernel::~OpenClKernel() {
  if (!context_.health.hung()) return;
  std::ignore = program_.kernel.release();
  std::ignore = program_.handle.release();
}

absl::Status OpenClKernel::CheckWorkgroup() const {
  const auto declared =
      Query<std::array<size_t, 3>>(clGetKernelWorkGroupInfo, program_.kernel.get(), context_.device,
                                   CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (declared[0] != 0) {
    Dimensions narrow{};
    std::ranges::copy(declared, narrow.begin());
    HONE_RETURN_IF_ERROR(CheckDeclaredWorkgroup(narrow, local_));
  }
  // NVIDIA's driver answers 256 for kernels that run with 1024, and cleanly refuses a launch that
  // is really too large.
  if (context_.is_nvidia) return absl::OkStatus();
  const auto limit = Query<size_t>(clGetKernelWorkGroupInfo, program_.kernel.get(), context_.device,
                                   CL_KERNEL_WORK_GROUP_SIZE);
  if (Product(local_) <= limit) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "a workgroup of ", Product(local_), " threads exceeds this kernel's limit of ", limit));
}

std::string OpenClKernel::CodeFingerprint() const {
  // NVIDIA has its PTX at hand. Other drivers may generate code to answer, or embed the source.
  const std::string ptx = context_.is_nvidia ? program_.Binary() : "";
  return Fingerprinter()
      .Add(absl::StrContains(ptx, ".entry") ? ptx : program_.text_fingerprint)
      .Add(launch_fingerprint_)
      .Finish();
}

std::string OpenClKernel::Binary() const { return program_.Binary(); }

absl::Status OpenClKernel::Check(const Dimensions& groups,
                                 std::span<const KernelArgument> arguments) const {
  HONE_RETURN_IF_ERROR(At(name_, program_.signature.Check(arguments, context_.view_alignment)));
  HONE_RETURN_IF_ERROR(At(name_, CheckGroups(groups, context_.info.limits)));
  uint64_t local_bytes = static_local_bytes_;
  for (const KernelArgument& argument : arguments) {
    if (const auto* local = std::get_if<LocalMemory>(&argument)) {
      local_bytes += std::min(local->bytes, std::numeric_limits<uint64_t>::max() - local_bytes);
    }
  }
  return At(name_, CheckLocalMemory(local_bytes, context_.info.limits));
}

absl::Status OpenClKernel::Enqueue(void* stream, const Dimensions& groups,
                                   std::span<const KernelArgument> arguments) const {
  SubBuffers sub_buffers;  // The driver keeps them until the launch has ended.
  return Launch(static_cast<cl_command_queue>(stream), groups, arguments, sub_buffers, nullptr);
}

absl::Status OpenClKernel::CreateSamplers(std::span<const DeclaredArgument> arguments) {
  for (size_t position = 0; position < arguments.size(); ++position) {
    if (arguments[position].kind != DeclaredArgument::Kind::kSampler) continue;
    HONE_ASSIGN_OR_RETURN(samplers_[position],
                          CreateSampler(context_, arguments[position].sampler));
  }
  return absl::OkStatus();
}

cl_int OpenClKernel::SetHandle(cl_uint index, void* handle) const {
  return clSetKernelArg(program_.kernel.get(), index, sizeof(handle), static_cast<void*>(&handle));
}

cl_int OpenClKernel::SetFields(cl_uint index, const KernelArgument* scalars) const {
  const Signature::Parameter& parameter = program_.signature.parameters()[index];
  absl::InlinedVector<std::byte, 256> bytes(parameter.size);
  for (const uint32_t offset : parameter.offsets) {
    const auto* scalar = std::get_if<Scalar>(scalars++);
    if (scalar == nullptr || scalar->size > sizeof(scalar->bits) ||
        offset + scalar->size > bytes.size()) {
      return CL_INVALID_ARG_VALUE;
    }
    std::memcpy(&bytes[offset], &scalar->bits, scalar->size);
  }
  return clSetKernelArg(program_.kernel.get(), index, bytes.size(), bytes.data());
}

absl::Status OpenClKernel::SetArguments(std::span<const KernelArgument> arguments,
                                        SubBuffers& sub_buffers) const {
  const Signature& signature = program_.signature;
  if (arguments.size() != signature.argument_count()) [[unlikely]] {
    return At(name_, signature.Check(arguments, context_.view_alignment));
  }
  cl_uint index = 0;
  const KernelArgument* argument = arguments.data();
  for (const Signature::Parameter& parameter : signature.parameters()) {
    cl_int code = CL_SUCCESS;
    const Scalar held = std::exchange(scalars_[index], {});
    if (!parameter.offsets.empty()) {
      code = SetFields(index, argument);
    } else if (const auto* view = std::get_if<BufferView>(argument)) {
      HONE_ASSIGN_OR_RETURN(cl_mem memory, sub_buffers.For(*view));
      code = SetHandle(index, memory);
    } else if (const auto* scalar = std::get_if<Scalar>(argument)) {
      if (held.size == 0 || held.size != scalar->size || held.bits != scalar->bits) {
        code = clSetKernelArg(program_.kernel.get(), index, scalar->size, &scalar->bits);
      }
      if (code == CL_SUCCESS) scalars_[index] = *scalar;
    } else if (const auto* image = std::get_if<ImageView>(argument)) {
      code = SetHandle(index, image->handle);
    } else if (const auto* sampler = std::get_if<Sampler>(argument)) {
      const auto declared = samplers_.find(argument - arguments.data());
      code = SetHandle(index, sampler->handle != nullptr || declared == samplers_.end()
                                  ? sampler->handle
                                  : declared->second.get());
    } else {
      // OpenCL refuses a size of zero, which a configuration that needs none may well ask for.
      const uint64_t bytes = std::max<uint64_t>(std::get<LocalMemory>(*argument).bytes, 1);
      code = clSetKernelArg(program_.kernel.get(), index, bytes, nullptr);
    }
    ++index;
    argument += parameter.argument_count();
    if (code != CL_SUCCESS) return Error(code, absl::StrCat(name_, ": setting argument ", index));
  }
  return absl::OkStatus();
}

absl::Status OpenClKernel::Launch(cl_command_queue queue, const Dimensions& groups,
                                  std::span<const KernelArgument> arguments,
                                  SubBuffers& sub_buffers, cl_event* event) const {
  const std::array<size_t, 3> local = {local_[0], local_[1], local_[2]};
  const std::array<size_t, 3> global = {local[0] * groups[0], local[1] * groups[1],
                                        local[2] * groups[2]};
  if (std::ranges::min(groups) == 0) return absl::OkStatus();
  const std::scoped_lock lock(arguments_mutex_);
  HONE_RETURN_IF_ERROR(SetArguments(arguments, sub_buffers));
  const cl_int code = clEnqueueNDRangeKernel(queue, program_.kernel.get(), 3, nullptr,
                                             global.data(), local.data(), 0, nullptr, event);
  if (code == CL_SUCCESS) return absl::OkStatus();
  if (code == CL_OUT_OF_RESOURCES) {
    return absl::FailedPreconditionError(absl::StrCat(
        name_, ": the workgroup needs more registers or local memory than the device has"));
  }
  return Error(code, absl::StrCat(name_, ": launching"));
}

}  // namespace hone::opencl
