#ifndef HONE_PROBLEM_ARGUMENTS_H_
#define HONE_PROBLEM_ARGUMENTS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/kernel_source.h"
#include "hone/problem/problem.h"

namespace hone {

// An image, whose elements are its channels.
Argument ImageArgument(std::string name, Access access, ImageSpec image);

// A buffer of `length` records, and then an argument for each of its fields, which may be given
// contents and a tolerance. Scratch and local buffers have no such arguments.
std::vector<Argument> RecordArguments(const std::string& name, Access access,
                                      const RecordType& record, const Expression& length);

inline std::string FieldArgumentName(const std::string& records, const Field& field) {
  return records + "." + field.name;
}

// One field of all the records that lie `stride` apart in `records`, side by side.
std::string GatherField(std::string_view records, size_t stride, const Field& field);

// A buffer of vectors of three is one of records with only this field, since they have padding.
inline constexpr std::string_view kVectorOfThree = "xyz";

bool ReadsParameters(const Expression& expression, const Problem& problem);

// `length` times `factor`.
Expression Times(const Expression& length, uint64_t factor);

// The bytes of one element or record.
inline size_t ElementBytes(const Argument& buffer) {
  return buffer.record.fields.empty() ? SizeOf(buffer.type) : buffer.record.size;
}

// An extent as one number, which is how a Plan holds it.
inline constexpr int kExtentBits = 21;
constexpr uint64_t PackExtent(const Dimensions& extent) {
  return extent[0] | (uint64_t{extent[1]} << kExtentBits) |
         (uint64_t{extent[2]} << (2 * kExtentBits));
}
constexpr Dimensions UnpackExtent(uint64_t packed) {
  const auto axis = [packed](int index) {
    return static_cast<uint32_t>((packed >> (index * kExtentBits)) % (1U << kExtentBits));
  };
  return {axis(0), axis(1), axis(2)};
}

absl::StatusOr<Dimensions> ExtentOf(const ImageSpec& image, const Bindings& variables,
                                    StepCount* count = nullptr);

// The type that the kernel gets with these parameters.
absl::StatusOr<ElementType> KernelTypeOf(const Argument& argument, const Bindings& variables,
                                         StepCount* count = nullptr);

// What a backend is told of an argument, whose elements the kernel gets as `type`.
DeclaredArgument Declare(const Argument& argument, ElementType type);

}  // namespace hone

#endif  // HONE_PROBLEM_ARGUMENTS_H_
