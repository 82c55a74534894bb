#ifndef HONE_RUNTIME_DISPATCH_CALL_FORM_H_
#define HONE_RUNTIME_DISPATCH_CALL_FORM_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/problem/arguments.h"
#include "hone/problem/problem.h"

namespace hone {

// The argument as a buffer of at least these bytes, as a scalar of this size and family, or as an
// image of this packed extent. Else null.
inline const BufferView* AsBuffer(const KernelArgument& argument, uint64_t bytes) {
  const auto* view = std::get_if<BufferView>(&argument);
  return view != nullptr && view->size >= bytes && (view->handle != nullptr || bytes == 0)
             ? view
             : nullptr;
}
inline const Scalar* AsScalar(const KernelArgument& argument, uint32_t size,
                              Scalar::Family family) {
  const auto* scalar = std::get_if<Scalar>(&argument);
  // Only an integer for a float, or the reverse, has both of the families' bits.
  return scalar != nullptr && scalar->size == size &&
                 (static_cast<uint8_t>(scalar->family) | static_cast<uint8_t>(family)) != 3
             ? scalar
             : nullptr;
}
inline const ImageView* AsImage(const KernelArgument& argument, uint64_t extent) {
  const auto* view = std::get_if<ImageView>(&argument);
  return view != nullptr && view->handle != nullptr && PackExtent(view->extent) == extent ? view
                                                                                          : nullptr;
}

Scalar::Family FamilyOf(const Argument& scalar);

// Which of a problem's shape values and arguments a call gives, and in what order.
class CallForm {
 public:
  // The lists are those of DispatchOptions. `problem` must outlive the form.
  static absl::StatusOr<CallForm> Create(const Problem& problem, std::vector<std::string> shape,
                                         const std::vector<std::string>& arguments);

  size_t rank() const { return shape_.size(); }
  size_t argument_count() const { return places_.size(); }
  const std::vector<std::string>& shape_names() const { return shape_; }
  // The problem's shape with these values in it.
  absl::StatusOr<Bindings> Shape(std::span<const int64_t> values) const;

  // Where in a call the problem's argument at `position` stands.
  std::optional<size_t> PlaceOf(size_t position) const;

  // Puts what a call's buffers and images must measure into `sizes`, by their positions in the
  // problem and as a Plan has it. Returns whether any output has elements.
  absl::StatusOr<bool> Measure(const Bindings& constants, uint64_t* sizes) const;

  absl::Status Check(std::span<const KernelArgument> arguments, const uint64_t* sizes) const;

  // The elements of each input, from a call's buffers.
  absl::StatusOr<std::map<std::string, SharedBytes>> ReadInputs(
      Device& device, std::span<const KernelArgument> arguments, const Bindings& constants) const;

 private:
  explicit CallForm(const Problem& problem) : problem_(&problem) {}

  absl::Status SetShape(std::vector<std::string> names);
  absl::Status SetArguments(const std::vector<std::string>& names);

  std::vector<size_t> places_;  // For each of a call's arguments, its position in the problem.
  std::vector<std::string> shape_;
  std::vector<std::string> arguments_;
  const Problem* problem_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_DISPATCH_CALL_FORM_H_
