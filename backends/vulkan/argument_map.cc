#include "hone/backends/vulkan/argument_map.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/checks.h"
#include "hone/backends/type_checks.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

using Kind = DeclaredArgument::Kind;

std::string NameAndPlace(const Binding& binding) {
  return absl::StrCat(PlaceText(binding), binding.name.empty() ? "" : " (", binding.name,
                      binding.name.empty() ? "" : ")");
}

absl::Status CheckImage(const DeclaredArgument& image, const Binding& binding) {
  HONE_RETURN_IF_ERROR(CheckImageType(image.image));
  HONE_RETURN_IF_ERROR(CheckImageShape(image, binding.image_shape));
  const ImageFormat& format = image.image.format;
  if (binding.format && binding.format != format) {
    return ArgumentError(
        image, absl::StrCat("the shader declares the format ", FormatName(*binding.format),
                            ", but is given ", FormatName(format)));
  }
  if (binding.sampled_type == format.sampled_type() ||
      (IsFloat(binding.sampled_type) && IsFloat(format.sampled_type()))) {
    return absl::OkStatus();
  }
  return ArgumentError(image,
                       absl::StrCat("the shader takes channels of ", TypeName(binding.sampled_type),
                                    ", but the format ", FormatName(format), " gives ",
                                    TypeName(format.sampled_type())));
}

absl::Status CheckBinding(const DeclaredArgument& argument, const Binding& binding) {
  if (argument.kind != ArgumentKind(binding)) {
    return ArgumentError(argument,
                         absl::StrCat(NameAndPlace(binding), " is ", Describe(binding.kind),
                                      ", but is given ", Describe(argument.kind)));
  }
  if (argument.kind == Kind::kBuffer) return CheckBufferType(argument, binding.types);
  return argument.kind == Kind::kImage ? CheckImage(argument, binding) : absl::OkStatus();
}

absl::Status CheckPushConstant(const DeclaredArgument& argument, const PushConstant& constant) {
  if (argument.kind == Kind::kBuffer) {
    if (constant.pointee) return CheckBufferType(argument, {&*constant.pointee, 1});
    if (CanPass(ElementType::kUint64, constant.type)) return absl::OkStatus();
    return ArgumentError(argument, absl::StrCat("an address needs a buffer reference or a uint64, ",
                                                "but the shader takes ", TypeName(constant.type)));
  }
  if (constant.pointee) {
    return ArgumentError(argument,
                         "the shader takes an address; give a buffer with binding = \"address\"");
  }
  // A block holds a bool as 32 bits.
  if (argument.type == ElementType::kBool && constant.type == ElementType::kUint32) {
    return absl::OkStatus();
  }
  return CheckScalarType(argument, constant.type);
}

absl::Status CheckPushConstants(const ShaderInterface& shader,
                                std::span<const DeclaredArgument> arguments) {
  auto constant = shader.push_constants.begin();
  for (const DeclaredArgument& argument : arguments) {
    if (constant == shader.push_constants.end()) break;
    if (argument.kind != Kind::kScalar && !argument.binding.by_address) continue;
    const absl::Status status = CheckPushConstant(argument, *constant);
    if (!status.ok()) return At(absl::StrCat("push constant ", constant->name), status);
    ++constant;
  }
  return absl::OkStatus();
}

struct Bound {
  const DeclaredArgument* argument;
  uint32_t ordinal;
};
// By set and binding.
using BoundArguments = std::map<std::pair<uint32_t, uint32_t>, Bound>;

absl::StatusOr<BoundArguments> AssignBindings(std::span<const DeclaredArgument> arguments) {
  BoundArguments bound;
  uint32_t set = 0;
  std::map<uint32_t, uint32_t> next_in_set;
  for (const DeclaredArgument& argument : arguments) {
    if (argument.kind == Kind::kScalar || argument.kind == Kind::kLocalMemory ||
        argument.binding.by_address) {
      continue;
    }
    set = argument.binding.set.value_or(set);
    const uint32_t index = argument.binding.number.value_or(next_in_set[set]);
    next_in_set[set] = index + 1;
    const auto [place, is_new] =
        bound.try_emplace({set, index}, Bound{&argument, static_cast<uint32_t>(bound.size())});
    if (!is_new) {
      return ArgumentError(argument, absl::StrCat(PlaceText({.set = set, .index = index}),
                                                  " is taken by ", place->second.argument->name));
    }
  }
  return bound;
}

absl::StatusOr<ArgumentMap> MapInOrder(const ShaderInterface& shader) {
  ArgumentMap map;
  for (const Binding& binding : shader.bindings) {
    if (binding.set != 0 || !binding.is_buffer()) {
      return absl::InvalidArgumentError(
          absl::StrCat(NameAndPlace(binding),
                       " is no buffer in set 0, so KernelSource::arguments must list it"));
    }
    map.entries.push_back({binding, binding.index});
  }
  return map;
}

}  // namespace

absl::StatusOr<ArgumentMap> ArgumentMap::Create(const ShaderInterface& shader,
                                                std::span<const DeclaredArgument> arguments) {
  if (arguments.empty()) return MapInOrder(shader);
  HONE_RETURN_IF_ERROR(CheckPushConstants(shader, arguments));
  HONE_ASSIGN_OR_RETURN(const BoundArguments bound, AssignBindings(arguments));
  ArgumentMap map;
  for (const Binding& binding : shader.bindings) {
    const auto found = bound.find({binding.set, binding.index});
    if (found == bound.end()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the shader uses ", NameAndPlace(binding), ", which no argument is bound to; add one ",
          "with ", binding.set == 0 ? "" : absl::StrCat("set = ", binding.set, " and "),
          "binding = ", binding.index));
    }
    const auto& [argument, ordinal] = found->second;
    HONE_RETURN_IF_ERROR(CheckBinding(*argument, binding));
    map.entries.push_back({binding, ordinal, argument->image.format, argument->sampler});
  }
  std::ranges::sort(map.entries, {}, &Entry::ordinal);
  for (size_t position = 0; position < arguments.size(); ++position) {
    map.has_images |= arguments[position].kind >= Kind::kImage;
    if (!arguments[position].binding.by_address) continue;
    map.addresses.resize(arguments.size());
    map.addresses[position] = true;
  }
  return map;
}

DeclaredArgument::Kind ArgumentKind(const Binding& binding) {
  if (binding.is_buffer()) return Kind::kBuffer;
  return binding.kind == Binding::Kind::kSampler ? Kind::kSampler : Kind::kImage;
}

}  // namespace hone::vulkan
