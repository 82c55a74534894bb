#ifndef HONE_BACKENDS_VALUE_ARGUMENTS_H_
#define HONE_BACKENDS_VALUE_ARGUMENTS_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/data_type.h"
#include "hone/backends/declared_argument.h"

namespace hone {

// For APIs whose kernels have parameters. A launch passes a vector or a struct by value as one
// scalar for each of its numbers, and these put the numbers together again.

// The arguments that fill one parameter.
using WholeArgument = std::span<const DeclaredArgument>;

std::vector<WholeArgument> WholeArguments(std::span<const DeclaredArgument> declared);

// The scalars "s.at[0]", "s.at[1]" and "s.id" make the fields "at" and "id". Those of a vector make
// one with no name.
RecordType FieldsOf(WholeArgument scalars);

// Each scalar's offset, given the compiler's `layout` of FieldsOf(scalars). With the `alignment` of
// a struct, it also finds a field that was left out. `parameter` names it for messages.
absl::StatusOr<std::vector<uint32_t>> PlaceScalars(WholeArgument scalars, const RecordType& layout,
                                                   uint32_t alignment, std::string_view parameter);

// "argument x: the kernel takes PARAMETER", and then the cause.
absl::Status ParameterMismatch(const DeclaredArgument& given, std::string_view parameter,
                               std::string_view cause);
absl::Status WrongArgumentCount(size_t taken, size_t given);

}  // namespace hone

#endif  // HONE_BACKENDS_VALUE_ARGUMENTS_H_
