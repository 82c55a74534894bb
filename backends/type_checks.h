#ifndef HONE_BACKENDS_TYPE_CHECKS_H_
#define HONE_BACKENDS_TYPE_CHECKS_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "hone/backends/data_type.h"
#include "hone/backends/declared_argument.h"
#include "hone/backends/image_type.h"

namespace hone {

// Whether arguments are declared with the types that a kernel takes. Errors name the argument.

// What a kernel takes the contents of a buffer for.
struct BufferType {
  enum class Form : uint8_t {
    kArray,           // Of `record`. An array of numbers or vectors has one field with no name.
    kOne,             // A single `record`, such as a uniform block.
    kHeaderAndArray,  // `record` has the header's fields, and then the first element's.
  };

  RecordType record;  // Has no fields where the compiler does not tell them.
  Form form = Form::kArray;
};

// Signedness may differ, and a type that a language lacks may be taken as an integer of its size.
bool CanPass(ElementType given, ElementType taken);

absl::Status ArgumentError(const DeclaredArgument& argument, std::string_view cause);

absl::Status CheckScalarType(const DeclaredArgument& scalar, ElementType taken);

// A shader may view one buffer as several types, and one of them has to match.
absl::Status CheckBufferType(const DeclaredArgument& buffer, std::span<const BufferType> taken);

absl::Status CheckImageShape(const DeclaredArgument& image, const ImageShape& taken);

}  // namespace hone

#endif  // HONE_BACKENDS_TYPE_CHECKS_H_
