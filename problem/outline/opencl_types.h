#ifndef HONE_PROBLEM_OUTLINE_OPENCL_TYPES_H_
#define HONE_PROBLEM_OUTLINE_OPENCL_TYPES_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/data_type.h"
#include "hone/problem/preprocessor/token.h"

namespace hone {

// A type of OpenCL C, with the sizes and alignments that its specification gives.
struct OpenClType {
  RecordType layout;  // Of a pointer, what it points to. Numbers are one field with no name.
  uint32_t alignment = 1;
  std::string opaque;  // The name of a type with no layout, such as "image2d_t" or "void".
  bool is_pointer = false;
  bool is_local = false;
  bool is_read_only = false;
  bool is_write_only = false;
  bool is_read_write = false;  // As an image may say.
};

// The typedefs and structs of one source.
class OpenClTypes {
 public:
  struct Declarator {
    std::string name;
    OpenClType type;
  };

  // One that cannot be read is an error only where it is used.
  explicit OpenClTypes(const std::vector<TokenSpan>& declarations);

  // Reads a declaration such as `__global const real* x`. An array parameter is a pointer.
  absl::StatusOr<Declarator> ReadParameter(TokenSpan tokens);

 private:
  struct Attributes {
    bool is_packed = false;
    uint32_t alignment = 1;
  };

  absl::StatusOr<std::vector<Declarator>> ReadDeclaration(TokenSpan tokens, int depth,
                                                          bool is_parameter = false);
  // These move `tokens` past what they read.
  static void TakeAttributes(TokenSpan& tokens, Attributes& attributes);
  absl::StatusOr<OpenClType> TakeSpecifiers(TokenSpan& tokens, int depth);
  absl::StatusOr<OpenClType> TakeTagged(TokenSpan& tokens, int depth);
  absl::StatusOr<OpenClType> ReadMembers(TokenSpan body, bool is_union, Attributes attributes,
                                         int depth);
  absl::StatusOr<Declarator> ReadDeclarator(TokenSpan tokens, OpenClType type, bool is_parameter);
  absl::StatusOr<OpenClType> Named(const std::string& name);
  absl::Status Charge(const OpenClType& type);

  std::map<std::string, absl::StatusOr<OpenClType>> types_;  // Also as "struct NAME".
  size_t cost_ = 0;
};

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_OPENCL_TYPES_H_
