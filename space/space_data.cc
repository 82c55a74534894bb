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
  return std::binary_search(rows.begin(), rows.end(), codec.Pack(config));
}

}  // namespace hone
