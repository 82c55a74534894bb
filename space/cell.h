#ifndef HONE_SPACE_CELL_H_
#define HONE_SPACE_CELL_H_

#include <cstdint>
#include <span>
#include <string_view>

namespace hone {

// A Value or an error during evaluation. It owns nothing and fits two registers.
struct Cell {
  enum class Kind : uint32_t { kInt, kBool, kFloat, kString, kList, kError };

  static Cell Int(int64_t value) { return {Kind::kInt, 0, {.integer = value}}; }
  static Cell Bool(bool value) { return {Kind::kBool, 0, {.integer = value ? 1 : 0}}; }
  static Cell Float(double value) { return {Kind::kFloat, 0, {.real = value}}; }
  static Cell String(std::span<const char> text) {
    return {Kind::kString, static_cast<uint32_t>(text.size()), {.characters = text.data()}};
  }
  static Cell List(std::span<const Cell> list) {
    return {Kind::kList, static_cast<uint32_t>(list.size()), {.cells = list.data()}};
  }
  // `cause` is a string literal.
  static Cell Error(std::string_view cause) {
    return {Kind::kError, static_cast<uint32_t>(cause.size()), {.characters = cause.data()}};
  }

  bool is_integer() const { return kind <= Kind::kBool; }
  bool is_number() const { return kind <= Kind::kFloat; }
  bool is_string() const { return kind == Kind::kString; }
  bool is_list() const { return kind == Kind::kList; }
  bool is_error() const { return kind == Kind::kError; }

  double number() const { return is_integer() ? static_cast<double>(as.integer) : as.real; }
  // A string's characters, or an error's cause.
  std::string_view text() const { return {as.characters, size}; }
  std::span<const Cell> items() const { return {as.cells, size}; }
  bool truth() const {
    if (is_integer()) return as.integer != 0;
    return is_number() ? as.real != 0 : size != 0;
  }

  Kind kind = Kind::kInt;
  uint32_t size = 0;
  union {
    int64_t integer;
    double real;
    const char* characters;
    const Cell* cells;
  } as = {};
};

}  // namespace hone

#endif  // HONE_SPACE_CELL_H_
