#include "hone/problem/validate_argument.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hone/backends/checks.h"
#include "hone/problem/argument_value.h"
#include "hone/problem/arguments.h"
#include "hone/problem/inputs.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone::validation {
namespace {

constexpr uint32_t kMaxRecordBytes = 1 << 15;

class ArgumentChecker {
 public:
  ArgumentChecker(const Problem& problem, const Argument& argument, const Scopes& scopes)
      : problem_(problem), argument_(argument), scopes_(scopes) {}

  absl::Status Check() const {
    HONE_RETURN_IF_ERROR(CheckComparison());
    HONE_RETURN_IF_ERROR(CheckSampler());
    if (argument_.kernel_type) HONE_RETURN_IF_ERROR(argument_.kernel_type->Check(scopes_.all));
    if (argument_.binding.by_address &&
        Declare(argument_, argument_.type).kind != DeclaredArgument::Kind::kBuffer) {
      return Refuse("only a buffer has an address");
    }
    if (argument_.binding.is_symbol && !CanBeSymbol()) {
      return Refuse("a symbol is one number, or a buffer with access = \"read\"");
    }
    if (argument_.access == Access::kScalar) return CheckScalar();
    HONE_RETURN_IF_ERROR(CheckContents());
    if (argument_.access == Access::kSampler) return absl::OkStatus();
    HONE_RETURN_IF_ERROR(CheckImage());
    HONE_RETURN_IF_ERROR(CheckLength());
    return CheckRecords();
  }

 private:
  template <typename... Parts>
  absl::Status Refuse(const Parts&... cause) const {
    return Invalid(argument_.origin, "argument ", argument_.name, ": ", cause...);
  }

  bool CanBeSymbol() const {
    if (argument_.access == Access::kScalar) return WholeName(argument_.name) == argument_.name;
    if (argument_.access != Access::kRecords) {
      return argument_.access == Access::kRead && !argument_.image;
    }
    return std::ranges::none_of(problem_.arguments, [&](const Argument& field) {
      return field.is_output() && problem_.RecordsOf(field) == &argument_;
    });
  }

  absl::Status CheckComparison() const {
    const auto& [relative, absolute] = argument_.tolerance;
    if (!argument_.is_output() && (argument_.expected || relative || absolute || argument_.count ||
                                   !argument_.order.empty())) {
      return Refuse("only an output is compared; use access = \"write\" or \"read_write\"");
    }
    for (const double tolerance : {relative.value_or(0), absolute.value_or(0)}) {
      if (!std::isfinite(tolerance) || tolerance < 0)
        return Refuse("a tolerance must be 0 or more");
    }
    if (!argument_.count) return absl::OkStatus();
    NameList known = scopes_.constants;
    for (const Argument& other : problem_.arguments) {
      if (other.is_output() && !IsFloat(other.type) && !other.count && other.order.empty()) {
        known.push_back(other.name);
      }
    }
    return CheckFixed(*argument_.count, known, scopes_);
  }

  absl::Status CheckSampler() const {
    const auto& [filter, address, normalized] = argument_.sampler;
    if (!normalized && address >= SamplerState::Address::kRepeat) {
      return Refuse("a sampler that repeats needs normalized coordinates");
    }
    if (filter == SamplerState::Filter::kLinear && argument_.image &&
        !IsFloat(argument_.image->type.format.sampled_type())) {
      return Refuse("an image of integers cannot be filtered");
    }
    return absl::OkStatus();
  }

  absl::Status CheckScalar() const {
    if (argument_.length || argument_.data || argument_.random || argument_.random_range ||
        argument_.image) {
      return Refuse("a buffer needs an access: read, write, read_write, scratch or local");
    }
    if (argument_.binding.set || argument_.binding.number) {
      return Refuse("a value has no binding; for a uniform block, add access = \"read\"");
    }
    if (!argument_.value) return Refuse("give a value for a scalar, or a length for a buffer");
    return CheckValue(*argument_.value, scopes_.all);
  }

  absl::Status CheckLength() const {
    if (!argument_.length) return Refuse("a buffer needs a length");
    if (argument_.lanes == 0) return Refuse("lanes must be 1 or more");
    if (argument_.kernel_length) HONE_RETURN_IF_ERROR(argument_.kernel_length->Check(scopes_.all));
    if (argument_.access == Access::kScratch || argument_.access == Access::kLocal) {
      return argument_.length->Check(scopes_.all);
    }
    const bool is_plain = !argument_.image && argument_.record.fields.empty();
    return CheckFixed(*argument_.length, scopes_.constants, scopes_,
                      is_plain ? "; say with count how many elements matter, or make it scratch "
                                 "and finish the result in a launch with timed = false"
                               : "");
  }

  absl::Status CheckContents() const {
    const int sources = (argument_.value ? 1 : 0) + (argument_.data ? 1 : 0) +
                        (argument_.random ? 1 : 0) + (argument_.random_range ? 1 : 0);
    if (sources > 1) return Refuse("give only one of value, file and random");
    if (sources > 0 && !argument_.is_input()) {
      return Refuse("only an input has initial contents; use access = \"read_write\"");
    }
    if (argument_.random) return RandomRange(argument_, {}).status();
    if (argument_.random_range)
      return CheckFixed(*argument_.random_range, scopes_.constants, scopes_);
    if (!argument_.value) return absl::OkStatus();
    NameList known = scopes_.constants;
    known.emplace_back("i");
    HONE_RETURN_IF_ERROR(CheckNoParameter(*argument_.value, known, scopes_));
    return CheckValue(*argument_.value, known);
  }

  absl::Status CheckImage() const {
    if (!argument_.image) return absl::OkStatus();
    const ImageSpec& image = *argument_.image;
    const auto [dimensions, is_array] = image.type.shape;
    if (const absl::Status status = CheckImageType(image.type); !status.ok()) {
      return Refuse(status.message());
    }
    if (!argument_.is_input() && !argument_.is_output()) {
      return Refuse("an image needs the access read, write or read_write");
    }
    const Argument made = ImageArgument("", argument_.access, image);
    if (image.extent.size() != dimensions + (is_array ? 1U : 0U) || argument_.type != made.type ||
        !argument_.length || argument_.length->text() != made.length->text() ||
        argument_.kernel_type || argument_.kernel_length || !argument_.record.fields.empty()) {
      return Refuse("an image's type and length follow from its format and its sizes");
    }
    for (const Expression& size : image.extent) {
      HONE_RETURN_IF_ERROR(CheckFixed(size, scopes_.constants, scopes_));
    }
    return absl::OkStatus();
  }

  absl::Status CheckLayout() const {
    static constexpr LazyRE2 kPath = {R"(\w+(\[\d+\]|\.\w+)*)"};
    std::vector<Field> fields = argument_.record.fields;
    std::ranges::stable_sort(fields, {}, &Field::offset);
    uint64_t end = 0;
    for (const Field& field : fields) {
      if (!RE2::FullMatch(field.name, *kPath)) return Refuse(field.name, " is no field's name");
      if (field.count == 0 || field.offset < end) {
        return Refuse("the field ", field.name, " is empty, or overlaps the one before it");
      }
      end = field.end();
    }
    if (end <= argument_.record.size && argument_.record.size <= kMaxRecordBytes) {
      return absl::OkStatus();
    }
    return Refuse("a record's stride must hold its ", end, " bytes, and has the limit of ",
                  kMaxRecordBytes);
  }

  absl::Status CheckRecords() const {
    const bool has_fields = !argument_.record.fields.empty();
    if (!has_fields && argument_.access != Access::kRecords) return absl::OkStatus();
    if (!has_fields || argument_.is_input() || argument_.is_output() || argument_.kernel_type ||
        argument_.kernel_length || WholeName(argument_.name) != argument_.name) {
      return Refuse(
          "records need a plain name and fields of fixed types, as RecordArguments gives");
    }
    HONE_RETURN_IF_ERROR(CheckLayout());
    if (argument_.access != Access::kRecords) return absl::OkStatus();
    const std::vector<Argument> made =
        RecordArguments(argument_.name, Access::kRead, argument_.record, *argument_.length);
    for (const Argument& wanted : std::span(made).subspan(1)) {
      const Argument* field = problem_.FindArgument(wanted.name);
      if (field == nullptr || !(field->is_input() || field->is_output()) || field->image ||
          field->kernel_type || field->kernel_length || field->type != wanted.type ||
          !field->length || field->length->text() != wanted.length->text()) {
        return Refuse("it needs the argument ", wanted.name, ", as RecordArguments gives it");
      }
    }
    return absl::OkStatus();
  }

  const Problem& problem_;
  const Argument& argument_;
  const Scopes& scopes_;
};

}  // namespace

absl::Status CheckArgument(const Problem& problem, const Argument& argument, const Scopes& scopes) {
  return ArgumentChecker(problem, argument, scopes).Check();
}

}  // namespace hone::validation
