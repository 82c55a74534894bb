#include "hone/runtime/dispatch/call_form.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

absl::Status CheckNames(std::string_view option, std::string_view kind,
                        const std::vector<std::string>& names,
                        const std::vector<std::string>& known) {
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) == known.end()) {
      return absl::InvalidArgumentError(absl::StrCat("DispatchOptions::", option, ": there is no ",
                                                     kind, " ", name, Suggestion(name, known)));
    }
    if (std::ranges::count(names, name) > 1) {
      return absl::InvalidArgumentError(
          absl::StrCat("DispatchOptions::", option, " names ", name, " twice"));
    }
  }
  return absl::OkStatus();
}

absl::Status WrongCount(const Problem& problem, std::string_view kind,
                        const std::vector<std::string>& names, size_t given) {
  return absl::InvalidArgumentError(absl::StrCat(problem.name, " takes the ", kind, " {",
                                                 absl::StrJoin(names, ", "), "}, but is given ",
                                                 given));
}

}  // namespace

absl::StatusOr<CallForm> CallForm::Create(const Problem& problem, std::vector<std::string> shape,
                                          std::vector<std::string> arguments) {
  CallForm form(problem);
  HONE_RETURN_IF_ERROR(At(problem.name, form.SetShape(std::move(shape))));
  HONE_RETURN_IF_ERROR(At(problem.name, form.SetArguments(std::move(arguments))));
  return form;
}

absl::Status CallForm::SetShape(std::vector<std::string> names) {
  std::vector<std::string> known;
  for (const auto& [name, value] : problem_->shape) {
    if (value.get_if<int64_t>() != nullptr) known.push_back(name);
  }
  // A shape keeps no order of its own, and the alphabet's would turn m, n, k into k, m, n.
  if (names.empty() && known.size() > 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        "DispatchOptions::shape must say in which order calls give ", absl::StrJoin(known, ", ")));
  }
  shape_ = names.empty() ? known : std::move(names);
  return CheckNames("shape", "whole-number shape value", shape_, known);
}

absl::Status CallForm::SetArguments(std::vector<std::string> names) {
  std::vector<std::string> buffers;
  std::vector<std::string> known;
  for (const Argument& argument : problem_->arguments) {
    const bool is_buffer = argument.is_input() || argument.is_output();
    if (is_buffer) buffers.push_back(argument.name);
    if (is_buffer || argument.access == Access::kScalar) known.push_back(argument.name);
  }
  arguments_ = names.empty() ? buffers : std::move(names);
  HONE_RETURN_IF_ERROR(CheckNames("arguments", "input, output or scalar", arguments_, known));
  for (const std::string& name : buffers) {
    if (std::ranges::find(arguments_, name) != arguments_.end()) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("DispatchOptions::arguments must name the buffer ", name, " too"));
  }
  for (const std::string& name : arguments_) {
    const Argument& argument = *problem_->FindArgument(name);
    places_.push_back(
        {static_cast<uint32_t>(&argument - problem_->arguments.data()),
         static_cast<uint32_t>(argument.access == Access::kScalar ? SizeOf(argument.type) : 0)});
  }
  return absl::OkStatus();
}

absl::StatusOr<Bindings> CallForm::Shape(std::span<const int64_t> values) const {
  if (values.size() != rank()) return WrongCount(*problem_, "shape values", shape_, values.size());
  Bindings shape = problem_->shape;
  for (size_t index = 0; index < values.size(); ++index) shape[shape_[index]] = values[index];
  return shape;
}

std::optional<size_t> CallForm::PlaceOf(size_t position) const {
  const auto found = std::ranges::find(places_, position, &Place::position);
  if (found == places_.end()) return std::nullopt;
  return found - places_.begin();
}

absl::Status CallForm::Check(std::span<const KernelArgument> arguments,
                             const uint64_t* bytes) const {
  if (arguments.size() != places_.size()) {
    return WrongCount(*problem_, "arguments", arguments_, arguments.size());
  }
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Place& place = places_[index];
    if (place.scalar_size == 0 ? AsBuffer(arguments[index], bytes[place.position]) != nullptr
                               : AsScalar(arguments[index], place.scalar_size) != nullptr)
      continue;
    const auto* view = std::get_if<BufferView>(&arguments[index]);
    std::string cause = "must be a BufferView with a handle";
    if (place.scalar_size != 0) {
      cause = absl::StrCat("must be a Scalar of type ",
                           TypeName(problem_->arguments[place.position].type));
    } else if (view != nullptr && view->handle != nullptr) {
      cause = absl::StrCat("needs ", bytes[place.position],
                           " bytes at this shape, but its BufferView's size is ", view->size);
    }
    return absl::InvalidArgumentError(
        absl::StrCat(problem_->name, ": ", arguments_[index], " ", cause));
  }
  return absl::OkStatus();
}

}  // namespace hone
