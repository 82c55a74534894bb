#include "hone/runtime/dispatch/call_form.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/problem/plan.h"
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

bool Fits(const KernelArgument& given, const Argument& wanted, uint64_t size) {
  if (wanted.access == Access::kScalar) {
    return AsScalar(given, SizeOf(wanted.type), FamilyOf(wanted)) != nullptr;
  }
  if (wanted.access == Access::kSampler) return std::holds_alternative<Sampler>(given);
  return wanted.image ? AsImage(given, size) != nullptr : AsBuffer(given, size) != nullptr;
}

std::string WhyItDoesNotFit(const KernelArgument& given, const Argument& wanted, uint64_t size) {
  if (wanted.access == Access::kScalar) {
    return absl::StrCat("must be a Scalar of type ", TypeName(wanted.type));
  }
  if (wanted.access == Access::kSampler) return "must be a Sampler";
  if (wanted.image) {
    return absl::StrCat("must be an ImageView with a handle, and at this shape the extent ",
                        absl::StrJoin(UnpackExtent(size), " x "));
  }
  const auto* view = std::get_if<BufferView>(&given);
  if (view == nullptr || view->handle == nullptr) return "must be a BufferView with a handle";
  return absl::StrCat("needs ", size, " bytes at this shape, but its BufferView's size is ",
                      view->size);
}

}  // namespace

Scalar::Family FamilyOf(const Argument& scalar) {
  if (scalar.reinterpret) return Scalar::Family::kUnknown;
  return IsFloat(scalar.type) ? Scalar::Family::kFloat : Scalar::Family::kInteger;
}

absl::StatusOr<CallForm> CallForm::Create(const Problem& problem, std::vector<std::string> shape,
                                          const std::vector<std::string>& arguments) {
  CallForm form(problem);
  HONE_RETURN_IF_ERROR(At(problem.name, form.SetShape(std::move(shape))));
  HONE_RETURN_IF_ERROR(At(problem.name, form.SetArguments(arguments)));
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

absl::Status CallForm::SetArguments(const std::vector<std::string>& names) {
  std::vector<std::string> required;
  std::vector<std::string> known;
  for (const Argument& argument : problem_->arguments) {
    if (argument.access == Access::kScratch || argument.access == Access::kLocal ||
        problem_->RecordsOf(argument) != nullptr) {
      continue;
    }
    known.push_back(argument.name);
    if (argument.access != Access::kScalar && argument.access != Access::kSampler) {
      required.push_back(argument.name);
    }
  }
  for (const std::string& name : names.empty() ? required : names) {
    const std::vector<size_t> positions = problem_->PositionsOf(name);
    if (positions.empty()) arguments_.push_back(name);
    for (const size_t position : positions) {
      const Argument& argument = problem_->arguments[position];
      if (argument.kernel_type) {
        return argument.kernel_type->Error(
            absl::StrCat("a call passes ", name, ", so its type cannot depend on parameters"));
      }
      places_.push_back(position);
      arguments_.push_back(argument.name);
    }
  }
  HONE_RETURN_IF_ERROR(CheckNames("arguments", "input, output or scalar", arguments_, known));
  for (const std::string& name : required) {
    if (std::ranges::find(arguments_, name) != arguments_.end()) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("DispatchOptions::arguments must name the buffer ", name, " too"));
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
  const auto found = std::ranges::find(places_, position);
  if (found == places_.end()) return std::nullopt;
  return found - places_.begin();
}

absl::StatusOr<bool> CallForm::Measure(const Bindings& constants, uint64_t* sizes) const {
  bool has_output = false;
  for (const Argument& argument : problem_->arguments) {
    uint64_t& size = *sizes++;
    if (argument.image) {
      HONE_ASSIGN_OR_RETURN(const Dimensions extent, ExtentOf(*argument.image, constants));
      size = PackExtent(extent);
    } else if (argument.is_input() || argument.is_output() || argument.access == Access::kRecords) {
      HONE_ASSIGN_OR_RETURN(size, BufferBytes(argument, constants));
    }
    has_output |= argument.is_output() && size != 0;
  }
  return has_output;
}

absl::Status CallForm::Check(std::span<const KernelArgument> arguments,
                             const uint64_t* sizes) const {
  if (arguments.size() != places_.size()) {
    return WrongCount(*problem_, "arguments", arguments_, arguments.size());
  }
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Argument& wanted = problem_->arguments[places_[index]];
    const uint64_t size = sizes[places_[index]];
    if (Fits(arguments[index], wanted, size)) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        problem_->name, ": ", wanted.name, " ", WhyItDoesNotFit(arguments[index], wanted, size)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::map<std::string, SharedBytes>> CallForm::ReadInputs(
    Device& device, std::span<const KernelArgument> arguments, const Bindings& constants) const {
  std::map<std::string, SharedBytes> inputs;
  for (size_t index = 0; index < places_.size(); ++index) {
    const Argument& buffer = problem_->arguments[places_[index]];
    // A view tells too little to read its image, which so keeps the problem's values.
    if (buffer.image || (!buffer.is_input() && buffer.access != Access::kRecords)) continue;
    HONE_ASSIGN_OR_RETURN(const uint64_t size, BufferBytes(buffer, constants));
    std::string bytes(size, '\0');
    HONE_RETURN_IF_ERROR(device.Read(std::get<BufferView>(arguments[index]),
                                     std::as_writable_bytes(std::span(bytes))));
    for (const Field& field : buffer.record.fields) {
      const std::string name = FieldArgumentName(buffer.name, field);
      if (!problem_->FindArgument(name)->is_input()) continue;
      inputs[name] = Share(GatherField(bytes, buffer.record.size, field));
    }
    if (buffer.is_input()) inputs[buffer.name] = Share(std::move(bytes));
  }
  return inputs;
}

}  // namespace hone
