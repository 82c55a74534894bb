#ifndef HONE_BACKENDS_OPENCL_PARAMETER_TYPES_H_
#define HONE_BACKENDS_OPENCL_PARAMETER_TYPES_H_

#include <optional>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "hone/backends/declared_argument.h"
#include "hone/backends/opencl/signature.h"
#include "hone/backends/opencl/type_probe.h"

namespace hone::opencl {

// For a type such as "image2d_array_t".
std::optional<ImageShape> ImageShapeOf(std::string_view type);

// Checks the arguments that fill one parameter, which are several for a vector or a struct, and
// gives the parameter its size and their offsets.
absl::Status MatchParameter(std::span<const DeclaredArgument> given, TypeProbe& probe,
                            Signature::Parameter& parameter);

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_PARAMETER_TYPES_H_
