#include "hone/tuner/verify/converted_buffer.h"

#include <algorithm>
#include <span>
#include <type_traits>
#include <vector>

#include "hone/tuner/verify/elements.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// Converts each of the first `count` elements for which wanted(index) holds. Integers wrap.
void Convert(ElementType from_type, Bytes from, ElementType to_type, std::span<std::byte> to,
             size_t count, const auto& wanted) {
  for (size_t index = 0; index < count; ++index) {
    if (!wanted(index)) continue;
    const Bytes element = from.subspan(index * SizeOf(from_type), SizeOf(from_type));
    if (from_type == to_type) {
      std::ranges::copy(element, &to[index * element.size()]);
      continue;
    }
    const auto [whole, real] = VisitType(from_type, [&]<typename T>(T) {
      if constexpr (std::is_integral_v<T>) {
        return std::pair(static_cast<uint64_t>(ElementAt<T>(element, 0)), NumberAt<T>(element, 0));
      } else {
        return std::pair(uint64_t{0}, NumberAt<T>(element, 0));
      }
    });
    VisitType(to_type, [&, whole = whole, real = real]<typename T>(T) {
      if constexpr (std::is_integral_v<T>) {
        SetElement(to, index, static_cast<T>(whole));
      } else {
        SetElement(to, index, static_cast<T>(real));
      }
    });
  }
}

}  // namespace

absl::StatusOr<ConvertedBuffer> ConvertedBuffer::Create(const Argument& argument, ElementType type,
                                                        const GuardedBuffer& working) {
  if (IsFloat(type) != IsFloat(argument.type)) {
    return argument.kernel_type->Error("it must give only floats or only integers");
  }
  HONE_ASSIGN_OR_RETURN(GuardedBuffer initial, working.CreateAlike());
  return ConvertedBuffer(argument, type, working, std::move(initial));
}

absl::Status ConvertedBuffer::Load(const GuardedBuffer& from) const {
  HONE_ASSIGN_OR_RETURN(const std::vector<std::byte> own, from.Contents());
  std::vector<std::byte> converted(initial_.bytes());
  Convert(argument_->type, own, type_, converted, own.size() / SizeOf(argument_->type),
          [](size_t /*index*/) { return true; });
  return initial_.Store(converted);
}

absl::Status ConvertedBuffer::Store(const GuardedBuffer& to) const {
  HONE_ASSIGN_OR_RETURN(const std::vector<std::byte> before, initial_.Contents());
  HONE_ASSIGN_OR_RETURN(const std::vector<std::byte> after, working_->Contents());
  HONE_ASSIGN_OR_RETURN(std::vector<std::byte> own, to.Contents());
  const size_t size = SizeOf(type_);
  Convert(type_, after, argument_->type, own, own.size() / SizeOf(argument_->type),
          [&](size_t index) {
            return !SameBytes(Bytes(before).subspan(index * size, size),
                              Bytes(after).subspan(index * size, size));
          });
  return to.Replace(own);
}

}  // namespace hone
