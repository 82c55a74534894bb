#include "space/space_data.h"

#include <algorithm>
#include <bit>

namespace hone {

RowCodec::RowCodec(const std::vector<Axis>& axes) : fields_(axes.size()) {
  for (size_t axis = axes.size(); axis-- > 0;) {
    const size_t capacity = std::bit_ceil(axes[axis].values.size());
    fields_[axis] = {bits_, static_cast<uint32_t>(capacity - 1)};
    bits_ += std::countr_zero(capacity);
  }
}

RowCodec::Row RowCodec::Pack(const Config& config) const {
  Row row = 0;
  for (size_t axis = 0; axis < fields_.size(); ++axis) row |= Field(axis, config[axis]);
  return row;
}

Config RowCodec::Unpack(Row row) const {
  Config config(fields_.size());
  for (size_t axis = 0; axis < fields_.size(); ++axis) {
    config[axis] = static_cast<uint32_t>(row >> fields_[axis].shift) & fields_[axis].mask;
  }
  return config;
}

bool SpaceData::Lists(const Config& config) const {
  const RowCodec::Row wanted = codec.Pack(config);
  // A binary search that has no branch to mispredict, and fetches both of its next rows early.
  std::span<const RowCodec::Row> rest = rows;
  while (rest.size() > 1) {
    const size_t half = rest.size() / 2;
    __builtin_prefetch(&rest[half / 2]);
    __builtin_prefetch(&rest[half + half / 2]);
    rest = rest.subspan(half * static_cast<size_t>(rest[half] <= wanted), rest.size() - half);
  }
  return !rest.empty() && rest.front() == wanted;
}

}  // namespace hone
