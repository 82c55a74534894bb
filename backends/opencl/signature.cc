#include "hone/backends/opencl/signature.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/checks.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/handles.h"
#include "hone/util/errors.h"

namespace hone::opencl {
namespace {

constexpr auto kScalarSizes = std::to_array<std::pair<std::string_view, uint32_t>>({
    {"char", 1},
    {"uchar", 1},
    {"short", 2},
    {"ushort", 2},
    {"half", 2},
    {"int", 4},
    {"uint", 4},
    {"float", 4},
    {"long", 8},
    {"ulong", 8},
    {"double", 8},
});

// In the order of KernelArgument's alternatives.
constexpr std::array<std::string_view, 3> kKinds = {"a buffer", "a scalar", "local memory"};

std::string_view KindIn(cl_kernel_arg_address_qualifier address_space) {
  if (address_space == CL_KERNEL_ARG_ADDRESS_PRIVATE) return kKinds[1];
  return address_space == CL_KERNEL_ARG_ADDRESS_LOCAL ? kKinds[2] : kKinds[0];
}

}  // namespace

Signature::Signature(cl_kernel kernel) {
  const auto count = Query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  for (cl_uint i = 0; i < count; ++i) {
    parameters_.push_back({QueryText(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME),
                           QueryText(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME),
                           Query<cl_kernel_arg_address_qualifier>(
                               clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER)});
  }
}

absl::Status Signature::Check(std::span<const KernelArgument> arguments,
                              uint64_t view_alignment) const {
  if (arguments.size() != parameters_.size()) {
    return absl::InvalidArgumentError(absl::StrCat("the kernel takes ", parameters_.size(),
                                                   " arguments but is given ", arguments.size()));
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    if (const absl::Status status = CheckOne(parameter, arguments[i], view_alignment);
        !status.ok()) {
      return At(absl::StrCat("argument ", i + 1, " (", parameter.type, " ", parameter.name, ")"),
                status);
    }
  }
  return absl::OkStatus();
}

absl::Status Signature::CheckOne(const Parameter& parameter, const KernelArgument& argument,
                                 uint64_t view_alignment) {
  if (parameter.type == "sampler_t" ||
      (parameter.type.starts_with("image") && parameter.type.ends_with("_t"))) {
    return absl::InvalidArgumentError("images and samplers are not supported; use a buffer");
  }
  const std::string_view given = kKinds.at(argument.index());
  if (parameter.address_space != 0 && KindIn(parameter.address_space) != given) {
    return absl::InvalidArgumentError(
        absl::StrCat("takes ", KindIn(parameter.address_space), " but is given ", given));
  }
  if (const auto* view = std::get_if<BufferView>(&argument))
    return CheckView(*view, view_alignment);
  if (const auto* scalar = std::get_if<Scalar>(&argument)) {
    for (const auto& [type, size] : kScalarSizes) {
      if (type == parameter.type && size != scalar->size) {
        return absl::InvalidArgumentError(
            absl::StrCat("takes ", size, " bytes but is given ", scalar->size));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace hone::opencl
