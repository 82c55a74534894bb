#include "hone/space/standard_space.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace hone {
namespace {

constexpr std::array kAxes = {"WORKGROUP_X", "WORKGROUP_Y", "WORKGROUP_Z"};
// What GPUs commonly allow on each axis.
constexpr std::array kLongestSides = {1024, 1024, 64};

std::vector<std::string> Axes(int dimensions) {
  return {kAxes.begin(), kAxes.begin() + std::clamp<int>(dimensions, 1, kAxes.size())};
}

}  // namespace

StandardSpace StandardSpace::Full(int dimensions) {
  return {.dimensions = dimensions,
          .vector_widths = {1, 2, 4},
          .unroll_factors = {1, 2, 4, 8},
          .shared_memory_sizes = {4096, 8192, 16384, 32768, 49152}};
}

SearchSpace StandardSpace::ToSearchSpace() const {
  SearchSpace space;
  const std::vector<std::string> axes = Axes(dimensions);
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    std::vector<Value> sides;
    for (int side = 1; side <= kLongestSides[axis]; side *= 2) sides.emplace_back(side);
    space.Add(axes[axis], sides);
  }
  space.Require(absl::StrCat("min(", fewest_threads, ", max_group_size) <= ",
                             absl::StrJoin(axes, " * "), " <= max_group_size"));
  // No configuration then, and the message that says why shows this line.
  if (std::ssize(axes) != dimensions) {
    space.constraints.emplace_back(absl::StrCat("1 <= ", dimensions, " <= 3"),
                                   "StandardSpace::dimensions");
  }
  if (!vector_widths.empty()) space.Add("VECTOR_WIDTH", vector_widths);
  if (!unroll_factors.empty()) space.Add("UNROLL", unroll_factors);
  if (!shared_memory_sizes.empty()) {
    space.Add("SHARED_BYTES", shared_memory_sizes).Require("SHARED_BYTES <= local_memory_bytes");
  }
  return space;
}

std::vector<Expression> StandardSpace::WorkgroupSize() const {
  const std::vector<std::string> axes = Axes(dimensions);
  return {axes.begin(), axes.end()};
}

}  // namespace hone
