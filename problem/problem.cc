#include "hone/problem/problem.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "hone/util/errors.h"

namespace hone {

std::vector<const Expression*> LaunchSpec::Sizes() const {
  std::vector<const Expression*> sizes;
  const auto add = [&](const std::vector<Expression>& axes) {
    for (const Expression& size : axes) sizes.push_back(&size);
  };
  for (const auto* axes : {&local, &groups, &cluster}) add(*axes);
  if (subgroup_size) sizes.push_back(&*subgroup_size);
  for (const auto& [name, map] : tensor_maps) {
    for (const auto* axes : {&map.size, &map.strides, &map.box}) add(*axes);
    if (map.swizzle_bytes) sizes.push_back(&*map.swizzle_bytes);
  }
  return sizes;
}

const Argument* Problem::FindArgument(std::string_view argument) const {
  const auto found = std::ranges::find(arguments, argument, &Argument::name);
  return found == arguments.end() ? nullptr : &*found;
}

std::vector<size_t> Problem::PositionsOf(std::string_view argument) const {
  if (const Argument* found = FindArgument(argument))
    return {static_cast<size_t>(found - arguments.data())};
  std::vector<size_t> positions;
  for (size_t position = 0; position < arguments.size(); ++position) {
    const Argument& each = arguments[position];
    if (each.access == Access::kScalar && WholeName(each.name) == argument) {
      positions.push_back(position);
    }
  }
  return positions;
}

const Argument* Problem::RecordsOf(const Argument& field) const {
  const size_t dot = field.name.find('.');
  if (dot == std::string::npos) return nullptr;
  const Argument* records = FindArgument(std::string_view(field.name).substr(0, dot));
  return records != nullptr && records->access == Access::kRecords ? records : nullptr;
}

std::vector<Api> Problem::Apis() const {
  std::vector<Api> apis;
  for (const ApiTraits& traits : AllApis()) apis.push_back(traits.api);
  for (const auto* specs : {&launches, &reference}) {
    for (const LaunchSpec& spec : *specs) {
      std::erase_if(apis, [&](Api api) { return !spec.sources.contains(api); });
    }
  }
  return apis;
}

absl::Status Problem::SetShape(const Bindings& changes) {
  for (const auto& [key, value] : changes) {
    const auto found = shape.find(key);
    if (found == shape.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " has no shape value ", key, Suggestion(key, Names(shape))));
    }
    if (found->second.get_if<int64_t>() == nullptr) {
      found->second = value;
    } else if (const std::optional<int64_t> integer = value.AsInteger()) {
      found->second = *integer;
    } else {
      return absl::InvalidArgumentError(
          absl::StrCat("the shape value ", key, " must be a whole number, not ", value.ToString()));
    }
  }
  return absl::OkStatus();
}

Bindings Constants(const Bindings& shape, const DeviceFacts& device) {
  Bindings constants = shape;
  constants.insert({{"api", std::string(ApiName(device.api))},
                    {"is_cpu", device.is_cpu},
                    {"max_group_size", device.max_group_size},
                    {"local_memory_bytes", device.local_memory_bytes},
                    {"subgroup_size", device.subgroup_size},
                    {"min_subgroup_size", device.min_subgroup_size},
                    {"max_subgroup_size", device.max_subgroup_size},
                    {"compute_units", device.compute_units},
                    {"dynamic_local_memory_bytes", device.dynamic_local_memory_bytes}});
  return constants;
}

}  // namespace hone
