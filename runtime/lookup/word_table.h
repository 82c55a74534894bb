#ifndef HONE_RUNTIME_LOOKUP_WORD_TABLE_H_
#define HONE_RUNTIME_LOOKUP_WORD_TABLE_H_

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"

namespace hone {

// A cache from a few words to a few words, of bounded size. Readers take no lock, allocate nothing
// and write no shared memory: they copy a row out, and its version tells whether it changed
// meanwhile. So a row can be replaced with no need to know who is reading it.
//
// A value's first word is never zero. Any thread may Find, while one at a time changes the table.
class WordTable {
 public:
  using Key = std::span<const int64_t>;

  // It keeps about `capacity` keys for certain. Past twice that, each new one displaces another.
  WordTable(size_t key_words, size_t value_words, size_t capacity);

  // A value in place. It may change while it is read, but each word is one that was once put there.
  class Words {
   public:
    explicit Words(const std::atomic<uint64_t>* cells) : cells_(cells) {}
    uint64_t operator[](size_t index) const { return Read(cells_[index]); }

   private:
    const std::atomic<uint64_t>* cells_;
  };

  // Calls `read` with the key's value, whose first word is zero if it has been forgotten. True if
  // `read` returned true, and the value stayed as it was meanwhile.
  template <typename Reader>
  [[gnu::always_inline]] bool Visit(Key key, Reader read) const {
    const Rows& rows = *current_.load(std::memory_order_acquire);
    const Cell* row = &rows.cells[(Hash(key) >> rows.shift) * stride_];
    for (size_t probe = 0; probe < kWindow; ++probe, row += stride_) {
      const uint64_t version = Read(row[0]);
      if (Holds(row, key)) [[likely]] {
        // An odd version, of a row that is being written, never equals this.
        return read(Words(row + 1 + key.size())) && Read(row[0]) == (version & ~uint64_t{1});
      }
      if (version == 0) break;
    }
    return false;
  }

  // Copies the start of the key's value. A row that is being written counts as absent.
  [[gnu::always_inline]] bool Find(Key key, std::span<uint64_t> value) const {
    return Visit(key, [value](Words words) {
      size_t index = 0;
      for (uint64_t& word : value) word = words[index++];
      return value[0] != 0;
    });
  }

  void Put(Key key, std::span<const uint64_t> value);
  void ForgetIf(absl::FunctionRef<bool(std::span<const uint64_t> value)> outdated);

  size_t bytes() const;

 private:
  // A row is its version, its key and its value.
  using Cell = std::atomic<uint64_t>;

  struct Rows {
    std::vector<Cell> cells;
    int shift = 0;  // Takes a hash to the first row of its window.
    size_t used = 0;

    size_t windows() const { return size_t{1} << (64 - shift); }
  };

  // A key lies within this many rows.
  static constexpr size_t kWindow = 24;

  static uint64_t Read(const Cell& cell) { return cell.load(std::memory_order_acquire); }

  static uint64_t Hash(Key key) {
    uint64_t hash = 0;
    for (const int64_t word : key) {
      hash = (std::rotl(hash, 32) ^ static_cast<uint64_t>(word)) * 0x9E3779B97F4A7C15;
    }
    return hash;
  }

  static bool Holds(const Cell* row, Key key) {
    for (const int64_t word : key) {
      if (Read(*++row) != static_cast<uint64_t>(word)) return false;
    }
    return true;
  }

  void Grow(size_t windows);
  void Place(Rows& rows, Key key, std::span<const uint64_t> value);
  static void Write(Cell* row, Key key, std::span<const uint64_t> value);
  // Visits each row that has a value.
  void ForEach(Rows& rows,
               absl::FunctionRef<void(Cell*, Key, std::span<const uint64_t>)> visit) const;

  std::atomic<const Rows*> current_ = nullptr;
  const size_t stride_;
  const size_t key_words_;
  const size_t most_windows_;
  // Readers may still be in the outgrown ones, which together are smaller than the last.
  std::deque<Rows> generations_;
  size_t displaced_ = 0;
};

template <typename T>
uint64_t WordOf(T* pointer) {
  return std::bit_cast<uint64_t>(pointer);
}

template <typename T>
T* PointerIn(uint64_t word) {
  return std::bit_cast<T*>(word);
}

}  // namespace hone

#endif  // HONE_RUNTIME_LOOKUP_WORD_TABLE_H_
