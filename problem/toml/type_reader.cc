#include "hone/problem/toml/type_reader.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "hone/problem/arguments.h"
#include "hone/space/space.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

using Node = toml::node;

constexpr uint64_t kMaxBytes = 1 << 20;

// A type, with the room that it takes in a struct.
struct Placed {
  RecordType layout;
  uint32_t alignment = 1;
  std::optional<uint32_t> offset;  // If it is stated.
};

uint32_t RoundUp(uint32_t bytes, uint32_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

// In OpenCL C a vector of three takes the room of four. In GLSL it is only aligned as four.
Placed Vector(ElementType type, uint32_t count, bool is_padded) {
  const auto aligned = static_cast<uint32_t>(std::bit_ceil(count) * SizeOf(type));
  return {{{{"", type, count}}, is_padded ? aligned : static_cast<uint32_t>(count * SizeOf(type))},
          aligned};
}

absl::StatusOr<ElementType> GlslComponent(std::string_view prefix) {
  if (prefix.empty()) return ElementType::kFloat32;
  if (prefix == "d") return ElementType::kFloat64;
  const std::string_view family = prefix[0] == 'f' ? "float" : prefix[0] == 'i' ? "int" : "uint";
  return TypeNamed(absl::StrCat(family, prefix.size() == 1 ? "32" : prefix.substr(1)));
}

absl::StatusOr<Placed> NumbersNamed(const std::string& name) {
  static constexpr LazyRE2 kGlsl = {R"((|[dibu]|[fiu]\d+)vec([234]))"};
  static constexpr LazyRE2 kWithCount = {R"((\w+)x(2|3|4|8|16))"};
  static constexpr LazyRE2 kOpenCl = {R"(([a-z]+)(2|3|4|8|16))"};
  const absl::StatusOr<ElementType> scalar = TypeNamed(name);
  if (scalar.ok()) return Vector(*scalar, 1, false);
  if (name == "complex64") return Vector(ElementType::kFloat32, 2, false);
  if (name == "complex128") return Vector(ElementType::kFloat64, 2, false);
  if (name == "mat2") return Placed{{{{"", ElementType::kFloat32, 4}}, 16}, 8};
  if (name == "mat4") return Placed{{{{"", ElementType::kFloat32, 16}}, 64}, 16};
  std::string_view component;
  uint32_t count = 0;
  if (RE2::FullMatch(name, *kGlsl, &component, &count)) {
    HONE_ASSIGN_OR_RETURN(const ElementType type, GlslComponent(component));
    return Vector(type, count, false);
  }
  if (RE2::FullMatch(name, *kWithCount, &component, &count) ||
      RE2::FullMatch(name, *kOpenCl, &component, &count)) {
    if (const absl::StatusOr<ElementType> type = TypeNamed(component); type.ok()) {
      return Vector(*type, count, true);
    }
  }
  return scalar.status();
}

// NAME, NAME[LENGTH], or either with "@ OFFSET".
absl::StatusOr<Placed> ParseType(std::string_view text) {
  static constexpr LazyRE2 kParts = {
      R"(\s*(\w+)\s*(?:\[\s*([1-9]\d{0,5})\s*\])?\s*(?:@\s*(\d{1,6}))?\s*)"};
  std::string name(text);
  std::optional<uint32_t> length;
  std::optional<uint32_t> offset;
  RE2::FullMatch(text, *kParts, &name, &length, &offset);
  HONE_ASSIGN_OR_RETURN(Placed type, NumbersNamed(absl::AsciiStrToLower(name)));
  type.offset = offset;
  if (!length) return type;
  Field& numbers = type.layout.fields.front();
  if (numbers.count == 3) {
    return absl::InvalidArgumentError(
        "an array of vectors of three has padding; give each vector a field, such as \"a[0]\"");
  }
  numbers.count *= *length;
  type.layout.size *= *length;
  return type;
}

Placed ReadStruct(TomlReader& reader, const Node* node) {
  Placed whole;
  uint32_t end = 0;
  for (const auto& [name, member] : Entries(*node->as_table())) {
    const Placed part = member->is_table()
                            ? ReadStruct(reader, member)
                            : reader.Take(member, ParseType(reader.Text(member, "a field's type")));
    const uint32_t offset = part.offset.value_or(RoundUp(end, part.alignment));
    for (Field field : part.layout.fields) {
      field.name = field.name.empty() ? name : absl::StrCat(name, ".", field.name);
      field.offset += offset;
      whole.layout.fields.push_back(std::move(field));
    }
    end = std::max(end, offset + part.layout.size);
    whole.alignment = std::max(whole.alignment, part.alignment);
    if (name.empty()) reader.Fail(member, "a field needs a name");
    if (end > kMaxBytes || whole.layout.fields.size() > kMaxArguments) {
      reader.Fail(member, absl::StrCat("a struct is past the limit of ", kMaxArguments,
                                       " fields or ", kMaxBytes, " bytes"));
    }
    if (!reader.status().ok()) return {};
  }
  if (whole.layout.fields.empty()) reader.Fail(node, "a struct needs a field");
  whole.layout.size = RoundUp(end, whole.alignment);
  return whole;
}

// Floats by their mantissas, and integers by their sizes.
bool IsLessPrecise(ElementType a, ElementType b) {
  return IsFloat(a) ? Epsilon(a) > Epsilon(b) : SizeOf(a) < SizeOf(b);
}

absl::StatusOr<ElementType> LeastPreciseType(const Expression& type, const Problem& problem) {
  constexpr uint64_t kMostCombinations = 4096;
  SearchSpace read;
  for (const Parameter& parameter : problem.space.parameters) {
    if (std::ranges::binary_search(type.names(), parameter.name))
      read.parameters.push_back(parameter);
  }
  if (read.parameters.size() != type.names().size()) {
    return type.Error("a type may read only parameters");
  }
  HONE_ASSIGN_OR_RETURN(const Space space,
                        Space::Create(read, {.constants = Constants(problem.shape, {})}));
  const uint64_t combinations = space.size().value_or(0);
  if (combinations == 0 || combinations > kMostCombinations) {
    return type.Error(
        absl::StrCat("its parameters must have from 1 to ", kMostCombinations, " combinations"));
  }
  std::vector<ElementType> types;
  for (uint64_t index = 0; index < combinations; ++index) {
    HONE_ASSIGN_OR_RETURN(types.emplace_back(),
                          KernelTypeOf({.kernel_type = type}, space.Bind(space[index])));
    if (IsFloat(types.back()) != IsFloat(types.front())) {
      return type.Error("it must give only floats or only integers");
    }
  }
  return std::ranges::min(types, IsLessPrecise);
}

}  // namespace

TypeSpec ReadType(TomlReader& reader, const Node* type, const Problem& problem) {
  if (type == nullptr) return {};
  if (type->is_table()) {
    Placed whole = ReadStruct(reader, type);
    return reader.status().ok() ? TypeSpec{std::move(whole.layout)} : TypeSpec();
  }
  const absl::StatusOr<Placed> plain = ParseType(reader.Text(type, "type"));
  if (plain.ok()) return {plain->layout, plain->alignment};
  const Expression formula = reader.Formula(type, "type");
  if (!ReadsParameters(formula, problem)) {
    reader.Fail(type, plain.status().message());
    return {};
  }
  return {Vector(reader.Take(type, LeastPreciseType(formula, problem)), 1, false).layout, 1,
          formula};
}

}  // namespace hone
