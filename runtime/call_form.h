#ifndef HONE_RUNTIME_CALL_FORM_H_
#define HONE_RUNTIME_CALL_FORM_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/problem/problem.h"

namespace hone {

// Which of a problem's shape values and arguments a call gives, and in what order.
class CallForm {
 public:
  // The lists are those of DispatchOptions. `problem` must outlive the form.
  static absl::StatusOr<CallForm> Create(const Problem& problem, std::vector<std::string> shape,
                                         std::vector<std::string> arguments);

  size_t rank() const { return shape_.size(); }
  // The problem's shape with these values in it.
  absl::StatusOr<Bindings> Shape(std::span<const int64_t> values) const;

  // Where in a call the problem's argument at `position` stands.
  std::optional<size_t> PlaceOf(size_t position) const;

  // `bytes` has what each buffer needs, by its position in the problem.
  bool Fits(std::span<const KernelArgument> arguments, const uint64_t* bytes) const {
    if (arguments.size() != places_.size()) return false;
    for (size_t index = 0; index < arguments.size(); ++index) {
      if (!places_[index].Takes(arguments[index], bytes)) return false;
    }
    return true;
  }
  // The same, with the reason.
  absl::Status Check(std::span<const KernelArgument> arguments, const uint64_t* bytes) const;

 private:
  struct Place {
    uint32_t position;
    uint32_t scalar_size;  // 0 for a buffer.

    bool Takes(const KernelArgument& argument, const uint64_t* bytes) const {
      if (const auto* view = std::get_if<BufferView>(&argument)) {
        return scalar_size == 0 && view->size >= bytes[position] &&
               (view->handle != nullptr || bytes[position] == 0);
      }
      const auto* scalar = std::get_if<Scalar>(&argument);
      return scalar != nullptr && scalar_size != 0 && scalar->size == scalar_size;
    }
  };

  explicit CallForm(const Problem& problem) : problem_(&problem) {}

  absl::Status SetShape(std::vector<std::string> names);
  absl::Status SetArguments(std::vector<std::string> names);

  std::vector<Place> places_;
  std::vector<std::string> shape_;
  std::vector<std::string> arguments_;
  const Problem* problem_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_CALL_FORM_H_
