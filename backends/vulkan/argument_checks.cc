#include "hone/backends/vulkan/argument_checks.h"

#include <cstddef>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/backends/checks.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

absl::Status CheckBound(const KernelArgument& argument, const Binding& binding,
                        const VkPhysicalDeviceLimits& device) {
  HONE_RETURN_IF_ERROR(CheckKind(ArgumentKind(binding), argument));
  if (const auto* image = std::get_if<ImageView>(&argument);
      image != nullptr && image->handle == nullptr) {
    return absl::InvalidArgumentError("the image is null");
  }
  const auto* view = std::get_if<BufferView>(&argument);
  if (view == nullptr) return absl::OkStatus();
  const BufferLimits limits = BufferLimits::Of(binding, device);
  if (view->size > limits.max_range) {
    return absl::FailedPreconditionError(
        absl::StrCat(view->size, " bytes exceed the device's limit of ", limits.max_range));
  }
  return CheckView(*view, limits.alignment);
}

absl::Status CheckPushed(const KernelArgument& argument, const PushConstant& constant) {
  if (const auto* view = std::get_if<BufferView>(&argument)) return CheckView(*view, 1);
  HONE_RETURN_IF_ERROR(CheckKind(DeclaredArgument::Kind::kScalar, argument));
  const auto& scalar = std::get<Scalar>(argument);
  const bool is_bool =
      scalar.size == 1 && scalar.bits <= 1 && constant.type == ElementType::kUint32;
  if (scalar.size == constant.size() || is_bool) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("takes ", constant.size(), " bytes but is given ", scalar.size));
}

}  // namespace

BufferLimits BufferLimits::Of(const Binding& binding, const VkPhysicalDeviceLimits& limits) {
  if (binding.kind == Binding::Kind::kUniformBuffer) {
    return {limits.maxUniformBufferRange, limits.minUniformBufferOffsetAlignment};
  }
  return {limits.maxStorageBufferRange, limits.minStorageBufferOffsetAlignment};
}

absl::Status CheckArguments(std::span<const KernelArgument> arguments, const ArgumentMap& map,
                            std::span<const PushConstant> push_constants,
                            const VkPhysicalDeviceLimits& limits) {
  std::vector<const KernelArgument*> bound;
  std::vector<const KernelArgument*> pushed;
  for (size_t position = 0; position < arguments.size(); ++position) {
    const KernelArgument& argument = arguments[position];
    if (std::holds_alternative<LocalMemory>(argument)) continue;
    const bool is_pushed = std::holds_alternative<Scalar>(argument) || map.IsAddress(position);
    (is_pushed ? pushed : bound).push_back(&argument);
  }
  for (const auto& [binding, ordinal, format, sampler] : map.entries) {
    if (ordinal >= bound.size()) {
      return absl::InvalidArgumentError(absl::StrCat("the shader uses ", PlaceText(binding),
                                                     " but is given ", bound.size(),
                                                     " buffers, which are bound from 0"));
    }
    if (const absl::Status status = CheckBound(*bound[ordinal], binding, limits); !status.ok()) {
      return At(PlaceText(binding), status);
    }
  }
  if (pushed.size() < push_constants.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the shader has ", push_constants.size(), " push constants but is given ",
                     pushed.size(), " scalars; the next is ", push_constants[pushed.size()].name));
  }
  for (size_t i = 0; i < push_constants.size(); ++i) {
    if (const absl::Status status = CheckPushed(*pushed[i], push_constants[i]); !status.ok()) {
      return At(absl::StrCat("push constant ", i + 1, " (", push_constants[i].name, ")"), status);
    }
  }
  return absl::OkStatus();
}

}  // namespace hone::vulkan
