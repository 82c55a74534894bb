#include "hone/backends/opencl/signature.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "hone/backends/checks.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/parameter_types.h"
#include "hone/backends/value_arguments.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::opencl {
namespace {

using Kind = DeclaredArgument::Kind;
using Parameter = Signature::Parameter;

std::optional<Kind> KindOf(cl_kernel kernel, cl_uint index, std::string_view type) {
  if (type == "sampler_t") return Kind::kSampler;
  const auto space = Query<cl_kernel_arg_address_qualifier>(clGetKernelArgInfo, kernel, index,
                                                            CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  if (space == 0) return std::nullopt;
  const auto access = Query<cl_kernel_arg_access_qualifier>(clGetKernelArgInfo, kernel, index,
                                                            CL_KERNEL_ARG_ACCESS_QUALIFIER);
  if (ImageShapeOf(type)) return Kind::kImage;
  if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) return Kind::kScalar;
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return Kind::kLocalMemory;
  // Only an image has an access qualifier, also behind a typedef.
  return access == CL_KERNEL_ARG_ACCESS_NONE || type.ends_with('*') ? Kind::kBuffer : Kind::kImage;
}

Parameter ReadParameter(cl_kernel kernel, cl_uint index) {
  Parameter parameter = {QueryText(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME),
                         QueryText(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME)};
  parameter.kind = KindOf(kernel, index, parameter.type);
  if (const std::optional<Numbers> numbers = BuiltInNumbers(parameter.type)) {
    parameter.size = numbers->size();
  }
  return parameter;
}

absl::Status MatchAll(std::span<const DeclaredArgument> declared, TypeProbe& probe,
                      std::vector<Parameter>& parameters) {
  std::vector<WholeArgument> wholes = WholeArguments(declared);
  if (declared.size() == parameters.size()) {
    wholes.clear();
    for (const DeclaredArgument& argument : declared) wholes.emplace_back(&argument, 1);
  }
  if (wholes.size() != parameters.size())
    return WrongArgumentCount(parameters.size(), wholes.size());
  absl::Status status;
  for (size_t index = 0; index < wholes.size(); ++index) {
    status.Update(MatchParameter(wholes[index], probe, parameters[index]));
  }
  return status;
}

absl::Status CheckOne(const Parameter& parameter, const KernelArgument& argument,
                      uint64_t view_alignment) {
  if (parameter.kind) HONE_RETURN_IF_ERROR(CheckKind(*parameter.kind, argument));
  if (const auto* view = std::get_if<BufferView>(&argument))
    return CheckView(*view, view_alignment);
  if (const auto* image = std::get_if<ImageView>(&argument);
      image != nullptr && image->handle == nullptr) {
    return absl::InvalidArgumentError("the image is null");
  }
  const auto* scalar = std::get_if<Scalar>(&argument);
  if (scalar == nullptr || parameter.size == 0 || !parameter.offsets.empty() ||
      parameter.size == scalar->size) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("takes ", parameter.size, " bytes but is given ", scalar->size));
}

}  // namespace

absl::StatusOr<Signature> Signature::Create(cl_kernel kernel,
                                            std::span<const DeclaredArgument> declared,
                                            TypeProbe& probe) {
  std::vector<Parameter> parameters(Query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  for (cl_uint i = 0; i < parameters.size(); ++i) parameters[i] = ReadParameter(kernel, i);
  if (!declared.empty()) HONE_RETURN_IF_ERROR(MatchAll(declared, probe, parameters));
  return Signature(std::move(parameters));
}

Signature::Signature(std::vector<Parameter> parameters) : parameters_(std::move(parameters)) {
  for (const Parameter& parameter : parameters_) argument_count_ += parameter.argument_count();
}

absl::Status Signature::Check(std::span<const KernelArgument> arguments,
                              uint64_t view_alignment) const {
  if (arguments.size() != argument_count_)
    return WrongArgumentCount(argument_count_, arguments.size());
  size_t position = 0;
  for (const Parameter& parameter : parameters_) {
    for (const KernelArgument& argument : arguments.subspan(position, parameter.argument_count())) {
      ++position;
      const absl::Status status = CheckOne(parameter, argument, view_alignment);
      if (status.ok()) continue;
      return At(absl::StrCat("argument ", position, " (", parameter.type, " ", parameter.name, ")"),
                status);
    }
  }
  return absl::OkStatus();
}

}  // namespace hone::opencl
