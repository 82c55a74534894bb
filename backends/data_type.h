#ifndef HONE_BACKENDS_DATA_TYPE_H_
#define HONE_BACKENDS_DATA_TYPE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace hone {

enum class ElementType : uint8_t {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kFloat16,
  kFloat32,
  kFloat64,
  kBfloat16,
  kFloat8E4M3,  // The OCP's formats. E4M3 has no infinity.
  kFloat8E5M2,
  kBool,   // One byte, 0 or 1.
  kBytes,  // Raw bytes, which a kernel may take as any type.
};

constexpr size_t SizeOf(ElementType type) {
  constexpr auto kSizes = std::to_array<uint8_t>({1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1, 1, 1});
  return kSizes[static_cast<size_t>(type)];
}

constexpr bool IsFloat(ElementType type) {
  return type >= ElementType::kFloat16 && type <= ElementType::kFloat8E5M2;
}

// "float32", ...
std::string_view TypeName(ElementType type);
// In any letter case. Also takes the kernel languages' names, such as float, uint and half.
absl::StatusOr<ElementType> TypeNamed(std::string_view name);

// Numbers of one type that lie side by side in a record: one alone, a vector or an array.
struct Field {
  std::string name;  // As code would write it after the record's name: "mass", "lights[1].colour".
  ElementType type = ElementType::kFloat32;
  uint32_t count = 1;
  uint32_t offset = 0;  // In bytes.

  uint64_t end() const { return offset + (uint64_t{count} * SizeOf(type)); }
  friend bool operator==(const Field&, const Field&) = default;
};

// The layout of a struct, with those inside it taken apart.
struct RecordType {
  std::vector<Field> fields;
  uint32_t size = 0;  // With its padding, so the distance between two in an array.

  friend bool operator==(const RecordType&, const RecordType&) = default;
};

// As a problem file spells them: `float32[3]`, and `{ id = "int32", at = "float32[3] @ 16" }`.
std::string TypeText(const Field& field);
std::string TypeText(const RecordType& record);

}  // namespace hone

#endif  // HONE_BACKENDS_DATA_TYPE_H_
