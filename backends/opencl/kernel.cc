#include "hone/backends/opencl/kernel.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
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

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "hone/backends/checks.h"
#include "hone/backends/compiler_options.h"
#include "hone/backends/device.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/context.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/sub_buffers.h"
#include "hone/backends/source_text.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::opencl {
namespace {

// Macros go into the text because drivers split -D options at spaces, each in its own way.
std::string FullText(const KernelSource& source, const CompilerOptions& options) {
  const std::vector<Definition> macros =
      MacroFilter(*source.code).Mentioned(source.definitions, source.options);
  return absl::StrCat(DefineLines(options.macros), DefineLines(macros), "#line 1 \"",
                      absl::CEscape(source.name), "\"\n", *source.code);
}

cl_program CreateProgram(const Context& context, const std::string& text, std::string_view binary,
                         cl_int* code) {
  const size_t length = binary.empty() ? text.size() : binary.size();
  const char* characters = text.c_str();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  return binary.empty()
             ? clCreateProgramWithSource(context.handle.get(), 1, &characters, &length, code)
             : clCreateProgramWithBinary(context.handle.get(), 1, &context.device, &length, &bytes,
                                         nullptr, code);
}

absl::StatusOr<OwnedProgram> Build(const Context& context, const std::string& text,
                                   std::string_view binary,
                                   const std::vector<std::string>& options) {
  cl_int code = CL_SUCCESS;
  OwnedProgram program(CreateProgram(context, text, binary, &code));
  HONE_RETURN_IF_ERROR(ToStatus(code, "creating the program"));
  const std::string flags = absl::StrCat("-cl-kernel-arg-info ", absl::StrJoin(options, " "));
  code = clBuildProgram(program.get(), 1, &context.device, flags.c_str(), nullptr, nullptr);
  if (code == CL_SUCCESS) return program;
  const absl::Status error = Error(code, "compiling");
  return absl::Status(error.code(), absl::StrCat(error.message(), "\n",
                                                 QueryText(clGetProgramBuildInfo, program.get(),
                                                           context.device, CL_PROGRAM_BUILD_LOG)));
}

absl::StatusOr<OwnedKernel> FindKernel(cl_program program, const std::string& entry) {
  cl_int code = CL_SUCCESS;
  if (!entry.empty()) {
    OwnedKernel kernel(clCreateKernel(program, entry.c_str(), &code));
    if (code == CL_SUCCESS) return kernel;
    if (code != CL_INVALID_KERNEL_NAME) return Error(code, "creating the kernel");
  }
  const std::vector<std::string> names = absl::StrSplit(
      QueryText(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), ';', absl::SkipEmpty());
  if (names.empty()) return absl::InvalidArgumentError("there is no __kernel function");
  if (entry.empty() && names.size() == 1) return FindKernel(program, names[0]);
  return absl::InvalidArgumentError(
      absl::StrCat("there is no kernel named \"", entry, "\"", Suggestion(entry, names)));
}

// Empty where the driver has none, or the context has other devices too.
std::string BinaryOf(cl_program program) {
  std::string binary(Query<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* destination = binary.data();
  if (binary.empty() || clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(destination),
                                         static_cast<void*>(&destination), nullptr) != CL_SUCCESS) {
    return "";
  }
  return binary;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Kernel>> OpenClKernel::Create(const Context& context,
                                                             const KernelSource& source,
                                                             std::string_view binary) {
  HONE_RETURN_IF_ERROR(CheckSource(source, context.info.limits));
  HONE_ASSIGN_OR_RETURN(const CompilerOptions options, CompilerOptions::Parse(source.options));
  const std::string text = FullText(source, options);
  HONE_ASSIGN_OR_RETURN(OwnedProgram program, Build(context, text, binary, options.others));
  HONE_ASSIGN_OR_RETURN(OwnedKernel handle, FindKernel(program.get(), source.entry));
  std::unique_ptr<OpenClKernel> kernel(
      new OpenClKernel(context, source, text, std::move(program), std::move(handle)));
  HONE_RETURN_IF_ERROR(kernel->CheckWorkgroup());
  HONE_RETURN_IF_ERROR(CheckLocalMemory(kernel->static_local_bytes_, context.info.limits));
  return kernel;
}

OpenClKernel::OpenClKernel(const Context& context, const KernelSource& source,
                           const std::string& text, OwnedProgram program, OwnedKernel kernel)
    : context_(context),
      name_(source.name),
      local_(source.local),
      text_fingerprint_(Fingerprinter().Add(text).Finish()),
      launch_fingerprint_(Fingerprinter()
                              .Add(source.entry)
                              .Add(absl::StrJoin(source.options, " "))
                              .Add(absl::StrJoin(source.local, " "))
                              .Finish()),
      program_(std::move(program)),
      kernel_(std::move(kernel)),
      signature_(kernel_.get()),
      // Asked now, because later answers include whichever __local arguments were set last.
      static_local_bytes_(Query<cl_ulong>(clGetKernelWorkGroupInfo, kernel_.get(), context.device,
                                          CL_KERNEL_LOCAL_MEM_SIZE)) {}

OpenClKernel::~OpenClKernel() {
  if (!context_.health.hung()) return;
  std::ignore = kernel_.release();
  std::ignore = program_.release();
}

absl::Status OpenClKernel::CheckWorkgroup() const {
  const auto declared = Query<std::array<size_t, 3>>(
      clGetKernelWorkGroupInfo, kernel_.get(), context_.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (declared[0] != 0) {
    Dimensions narrow{};
    std::ranges::copy(declared, narrow.begin());
    HONE_RETURN_IF_ERROR(CheckDeclaredWorkgroup(narrow, local_));
  }
  // NVIDIA's driver answers 256 for kernels that run with 1024, and cleanly refuses a launch that
  // is really too large.
  if (context_.is_nvidia) return absl::OkStatus();
  const auto limit = Query<size_t>(clGetKernelWorkGroupInfo, kernel_.get(), context_.device,
                                   CL_KERNEL_WORK_GROUP_SIZE);
  if (Product(local_) <= limit) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "a workgroup of ", Product(local_), " threads exceeds this kernel's limit of ", limit));
}

std::string OpenClKernel::CodeFingerprint() const {
  // NVIDIA has its PTX at hand. Other drivers may generate code to answer, or embed the source.
  const std::string ptx = context_.is_nvidia ? BinaryOf(program_.get()) : "";
  return Fingerprinter()
      .Add(absl::StrContains(ptx, ".entry") ? ptx : text_fingerprint_)
      .Add(launch_fingerprint_)
      .Finish();
}

std::string OpenClKernel::Binary() const { return BinaryOf(program_.get()); }

absl::Status OpenClKernel::Check(const Dimensions& groups,
                                 std::span<const KernelArgument> arguments) const {
  HONE_RETURN_IF_ERROR(At(name_, signature_.Check(arguments, context_.view_alignment)));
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

absl::Status OpenClKernel::SetArguments(std::span<const KernelArgument> arguments,
                                        SubBuffers& sub_buffers) const {
  if (scalars_.size() < arguments.size()) scalars_.resize(arguments.size());
  cl_uint index = 0;
  for (const KernelArgument& argument : arguments) {
    cl_int code = CL_SUCCESS;
    const Scalar held = std::exchange(scalars_[index], {});
    if (const auto* view = std::get_if<BufferView>(&argument)) {
      HONE_ASSIGN_OR_RETURN(cl_mem memory, sub_buffers.For(*view));
      code = clSetKernelArg(kernel_.get(), index, sizeof(cl_mem), static_cast<void*>(&memory));
    } else if (const auto* scalar = std::get_if<Scalar>(&argument)) {
      if (held.size == 0 || held.size != scalar->size || held.bits != scalar->bits) {
        code = clSetKernelArg(kernel_.get(), index, scalar->size, &scalar->bits);
      }
      if (code == CL_SUCCESS) scalars_[index] = *scalar;
    } else {
      // OpenCL refuses a size of zero, which a configuration that needs none may well ask for.
      const uint64_t bytes = std::max<uint64_t>(std::get<LocalMemory>(argument).bytes, 1);
      code = clSetKernelArg(kernel_.get(), index, bytes, nullptr);
    }
    ++index;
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
  const cl_int code = clEnqueueNDRangeKernel(queue, kernel_.get(), 3, nullptr, global.data(),
                                             local.data(), 0, nullptr, event);
  if (code == CL_SUCCESS) return absl::OkStatus();
  if (code == CL_OUT_OF_RESOURCES) {
    return absl::FailedPreconditionError(absl::StrCat(
        name_, ": the workgroup needs more registers or local memory than the device has"));
  }
  return Error(code, absl::StrCat(name_, ": launching"));
}

}  // namespace hone::opencl
