#ifndef HONE_PROBLEM_OUTLINE_C_TYPES_H_
#define HONE_PROBLEM_OUTLINE_C_TYPES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/data_type.h"
#include "hone/problem/outline/c_syntax.h"
#include "hone/problem/outline/kernel_code.h"
#include "hone/problem/outline/kernel_outline.h"
#include "hone/problem/preprocessor/token.h"

namespace hone {

// A type of OpenCL C or CUDA C++, with the size and alignment that the language gives it.
struct CType {
  static CType Numbers(ElementType type, uint32_t lanes, uint32_t size, uint32_t alignment) {
    return {.layout = {{{"", type, lanes}}, size}, .alignment = alignment};
  }

  RecordType layout;  // Of a pointer, what it points to. Numbers are one field with no name.
  uint32_t alignment = 1;
  std::string opaque;  // The name of a type with no layout, such as "image2d_t" or "void".
  bool is_pointer = false;
  bool holds_pointers = false;  // Whether `layout` has any.
  bool is_local = false;
  bool is_read_only = false;
  bool is_write_only = false;
  bool is_read_write = false;  // As an image may say.
};

// Where the two languages differ.
struct CDialect {
  // It must know C's integers by their short names, such as "uint" and "ulong".
  std::optional<CType> (*built_in_type)(const std::string& name);
  std::string_view qualifiers;  // Besides C's own. Each has a space around it.
};

// The typedefs and structs of one source.
class CTypes {
 public:
  struct Declarator {
    // A buffer, local memory or a value. The caller knows its language's opaque types.
    absl::StatusOr<KernelOutline::Argument> ToArgument() const;

    std::string name;
    CType type;
    std::optional<int64_t> length;  // Of a variable that is an array of `type`.
  };

  // A type that cannot be read is an error only where it is used.
  CTypes(const CDialect& dialect, const KernelCode& code);

  // Makes `name` stand for the type, as a template's argument does.
  void Alias(const std::string& name, TokenSpan type);

  // Reads a list such as `int n, __global const real* x`. An array parameter is a pointer.
  absl::StatusOr<std::vector<Declarator>> ReadParameters(TokenSpan list);

  // Reads a declaration such as `__constant__ float a[4], b`.
  absl::StatusOr<std::vector<Declarator>> ReadVariables(TokenSpan declaration);

 private:
  // It decides what becomes of an array's first length.
  enum class Role : uint8_t { kMember, kParameter, kVariable };

  struct Attributes {
    bool is_packed = false;
    uint32_t alignment = 1;
  };

  // False if the declaration is neither a typedef nor a `using`.
  bool ReadAliases(TokenSpan tokens, int depth);
  void Alias(const std::string& name, TokenSpan type, int depth);
  absl::StatusOr<std::vector<Declarator>> ReadDeclaration(TokenSpan tokens, Role role, int depth);
  // False if the token is no qualifier.
  bool Qualify(const Token& token, CType& type) const;
  // These move `tokens` past what they read.
  void TakeAttributes(TokenSpan& tokens, Attributes& attributes) const;
  absl::StatusOr<CType> TakeSpecifiers(TokenSpan& tokens, int depth);
  absl::StatusOr<CType> TakeNamed(TokenSpan& tokens);
  absl::StatusOr<CType> TakeTagged(TokenSpan& tokens, int depth);
  absl::StatusOr<std::vector<Declarator>> ReadMembers(TokenSpan bases, TokenSpan body, int depth);
  absl::StatusOr<CType> LayOut(const std::vector<Declarator>& members, bool is_union,
                               Attributes attributes) const;
  absl::StatusOr<Declarator> ReadDeclarator(TokenSpan tokens, CType type, Role role);
  absl::StatusOr<CType> Named(const std::string& name);
  absl::Status Charge(const CType& type);

  const CDialect dialect_;
  IntegerConstants constants_;
  std::map<std::string, absl::StatusOr<CType>> types_;  // A tag is there as "struct NAME".
  size_t cost_ = 0;
};

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_C_TYPES_H_
