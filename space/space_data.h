#ifndef HONE_SPACE_SPACE_DATA_H_
#define HONE_SPACE_SPACE_DATA_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/numeric/int128.h"
#include "hone/space/expression.h"
#include "hone/space/space.h"
#include "hone/space/value.h"
#include "space/cell.h"
#include "space/cell_store.h"

namespace hone {

// Packs a configuration into the bits of one number, with the last axis lowest.
class RowCodec {
 public:
  using Row = absl::uint128;

  RowCodec() = default;
  explicit RowCodec(const std::vector<Axis>& axes);

  // The rest requires this.
  bool fits() const { return bits_ < 128; }

  Row Field(size_t axis, uint32_t position) const { return Row(position) << fields_[axis].shift; }
  Row Pack(const Config& config) const;
  Config Unpack(Row row) const;

 private:
  struct BitField {
    int shift = 0;
    uint32_t mask = 0;
  };

  std::vector<BitField> fields_;
  int bits_ = 0;
};

// What a Space holds.
struct SpaceData {
  bool Lists(const Config& config) const;

  std::vector<Axis> axes;
  // The values as constraints read them. They share this one copy.
  CellStore store;
  std::vector<std::span<const Cell>> axis_cells;
  // By name: each constant, and for each axis the list that min(p) and max(p) read, pinned or not.
  std::map<std::string, Cell> named_cells;
  // For each axis, its positions by ValueKey.
  std::vector<std::map<std::string, uint32_t>> positions;
  Bindings constants;
  std::vector<Expression> constraints;
  std::vector<Expression> hints;

  RowCodec codec;
  bool listed = false;
  std::vector<RowCodec::Row> rows;  // Sorted.
  std::optional<std::string> why_empty;
};

}  // namespace hone

#endif  // HONE_SPACE_SPACE_DATA_H_
