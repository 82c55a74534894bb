#include "hone/problem/outline/opencl_arguments.h"

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "hone/problem/outline/c_types.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

using Kind = DeclaredArgument::Kind;

std::optional<CType> BuiltInType(const std::string& name) {
  static constexpr LazyRE2 kNumbers = {
      "(?:atomic_)?(u?(?:char|short|int|long)|half|float|double|bool)(2|3|4|8|16|)"};
  static constexpr LazyRE2 kOpaque = {R"(void|sampler_t|image[123]d\w*_t)"};
  if (RE2::FullMatch(name, *kOpaque)) return CType{.opaque = name};
  std::string lane;
  std::string digits;
  if (!RE2::FullMatch(name, *kNumbers, &lane, &digits)) return {};
  const ElementType type = *TypeNamed(lane);
  const uint32_t lanes = digits.empty() ? 1 : std::stoi(digits);
  const auto size = static_cast<uint32_t>(std::bit_ceil(lanes) * SizeOf(type));
  return CType::Numbers(type, lanes, size, size);
}

constexpr CDialect kOpenClC = {
    BuiltInType,
    " constant global local private read_only read_write restrict write_only __constant __global "
    "__local __private __read_only __read_write __write_only "};

// OpenCL C does not state an image's format. The call that reads or writes it tells its kind.
ChannelType ChannelOf(const std::string& image, const KernelCode& code) {
  for (const TokenSpan tokens : code.reached()) {
    for (size_t at = 2; at < tokens.size(); ++at) {
      if (tokens[at].text != image) continue;
      const std::string& call = tokens[at - 2].text;
      if (call.ends_with("_imageui")) return ChannelType::kUint32;
      if (call.ends_with("_imagei")) return ChannelType::kInt32;
      if (call.ends_with("_imageh")) return ChannelType::kFloat16;
    }
  }
  return ChannelType::kFloat32;
}

absl::StatusOr<KernelOutline::Argument> ArgumentOf(const CTypes::Declarator& parameter,
                                                   const KernelCode& code) {
  const CType& type = parameter.type;
  if (type.opaque == "sampler_t") return KernelOutline::Argument{parameter.name, Kind::kSampler};
  if (!type.opaque.starts_with("image") || !BuiltInType(type.opaque)) return parameter.ToArgument();
  return KernelOutline::Argument{.name = parameter.name,
                                 .kind = Kind::kImage,
                                 .access = type.is_write_only   ? Access::kWrite
                                           : type.is_read_write ? Access::kReadWrite
                                                                : Access::kRead,
                                 .image = {{ChannelOf(parameter.name, code)},
                                           {static_cast<uint8_t>(type.opaque[5] - '0'),
                                            absl::StrContains(type.opaque, "array")}}};
}

}  // namespace

absl::Status ReadOpenClArguments(const KernelCode& code, KernelOutline& outline) {
  HONE_ASSIGN_OR_RETURN(const std::vector<CTypes::Declarator> parameters,
                        CTypes(kOpenClC, code).ReadParameters(code.parameters()));
  for (const CTypes::Declarator& parameter : parameters) {
    HONE_ASSIGN_OR_RETURN(outline.arguments.emplace_back(), ArgumentOf(parameter, code));
  }
  return absl::OkStatus();
}

}  // namespace hone
