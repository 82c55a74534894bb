#ifndef HONE_SPACE_CELL_STORE_H_
#define HONE_SPACE_CELL_STORE_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "hone/space/value.h"
#include "space/cell.h"

namespace hone {

// Owns the items and characters that cells point to. Moving it leaves them where they are.
class CellStore {
 public:
  CellStore() = default;
  CellStore(CellStore&&) = default;
  CellStore& operator=(CellStore&&) = default;

  Cell Keep(std::vector<Cell> list) { return Cell::List(lists_.emplace_back(std::move(list))); }
  Cell Keep(std::vector<char> text) { return Cell::String(texts_.emplace_back(std::move(text))); }

  Cell Import(const Value& value) {
    if (const auto* integer = value.get_if<int64_t>()) return Cell::Int(*integer);
    if (const auto* real = value.get_if<double>()) return Cell::Float(*real);
    if (const auto* truth = value.get_if<bool>()) return Cell::Bool(*truth);
    if (const auto* text = value.get_if<std::string>()) {
      return Keep(std::vector<char>(text->begin(), text->end()));
    }
    std::vector<Cell> items;
    for (const Value& item : *value.get_if<Value::List>()) items.push_back(Import(item));
    return Keep(std::move(items));
  }

  void Clear() {
    lists_.clear();
    texts_.clear();
  }

 private:
  std::vector<std::vector<Cell>> lists_;
  std::vector<std::vector<char>> texts_;
};

}  // namespace hone

#endif  // HONE_SPACE_CELL_STORE_H_
