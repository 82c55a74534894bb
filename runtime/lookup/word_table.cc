#include "hone/runtime/lookup/word_table.h"

#include <algorithm>

namespace hone {
namespace {

constexpr size_t kFewestWindows = 64;

}  // namespace

WordTable::WordTable(size_t key_words, size_t value_words, size_t capacity)
    : stride_(1 + key_words + value_words),
      key_words_(key_words),
      most_windows_(std::bit_ceil(std::max(2 * capacity, kFewestWindows))) {
  Grow(kFewestWindows);
}

void WordTable::Put(Key key, std::span<const uint64_t> value) {
  const size_t windows = generations_.back().windows();
  // A key that is not in its first row costs a mispredicted branch, so the table stays sparse.
  if (generations_.back().used >= windows / 4 && windows < most_windows_) Grow(2 * windows);
  Place(generations_.back(), key, value);
}

void WordTable::ForgetIf(absl::FunctionRef<bool(std::span<const uint64_t>)> outdated) {
  const uint64_t nothing = 0;
  ForEach(generations_.back(), [&](Cell* row, Key key, std::span<const uint64_t> value) {
    if (outdated(value)) Write(row, key, {&nothing, 1});
  });
}

size_t WordTable::bytes() const {
  size_t cells = 0;
  for (const Rows& rows : generations_) cells += rows.cells.size();
  return cells * sizeof(Cell);
}

void WordTable::Grow(size_t windows) {
  Rows larger = {.cells = std::vector<Cell>((windows + kWindow) * stride_),
                 .shift = 64 - std::countr_zero(windows)};
  if (!generations_.empty()) {
    ForEach(generations_.back(),
            [&](Cell*, Key key, std::span<const uint64_t> value) { Place(larger, key, value); });
  }
  current_.store(&generations_.emplace_back(std::move(larger)), std::memory_order_release);
}

void WordTable::Place(Rows& rows, Key key, std::span<const uint64_t> value) {
  Cell* const first = &rows.cells[(Hash(key) >> rows.shift) * stride_];
  Cell* vacant = nullptr;
  for (Cell* row = first; row != first + kWindow * stride_; row += stride_) {
    const bool untouched = Read(row[0]) == 0;
    if (!untouched && Holds(row, key)) return Write(row, key, value);
    if (vacant == nullptr && Read(row[1 + key_words_]) == 0) vacant = row;
    if (untouched) break;
  }
  if (vacant == nullptr) vacant = first + (displaced_++ % kWindow) * stride_;
  if (Read(vacant[0]) == 0) ++rows.used;
  Write(vacant, key, value);
}

void WordTable::Write(Cell* row, Key key, std::span<const uint64_t> value) {
  const uint64_t version = Read(row[0]);
  Cell* to = row;
  const auto append = [&to](uint64_t word) { (to++)->store(word, std::memory_order_release); };
  append(version + 1);
  std::ranges::for_each(key, append);
  std::ranges::for_each(value, append);
  row[0].store(version + 2, std::memory_order_release);
}

void WordTable::ForEach(
    Rows& rows, absl::FunctionRef<void(Cell*, Key, std::span<const uint64_t>)> visit) const {
  std::vector<int64_t> key(key_words_);
  std::vector<uint64_t> value(stride_ - 1 - key_words_);
  for (size_t start = 0; start < rows.cells.size(); start += stride_) {
    const Cell* from = &rows.cells[start];
    for (int64_t& word : key) word = static_cast<int64_t>(Read(*++from));
    for (uint64_t& word : value) word = Read(*++from);
    if (value[0] != 0) visit(&rows.cells[start], key, value);
  }
}

}  // namespace hone
