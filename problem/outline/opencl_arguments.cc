#include "hone/problem/outline/opencl_arguments.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/problem/outline/opencl_types.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

using Kind = DeclaredArgument::Kind;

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

KernelOutline::Argument ArgumentOf(const OpenClTypes::Declarator& parameter,
                                   const KernelCode& code) {
  const OpenClType& type = parameter.type;
  KernelOutline::Argument argument = {.name = parameter.name, .type = {type.layout}};
  if (type.is_pointer) {
    argument.kind = type.is_local ? Kind::kLocalMemory : Kind::kBuffer;
    argument.access = type.is_local       ? Access::kLocal
                      : type.is_read_only ? Access::kRead
                                          : Access::kReadWrite;
  } else if (type.opaque == "sampler_t") {
    argument.kind = Kind::kSampler;
  } else if (type.opaque.starts_with("image")) {
    argument.kind = Kind::kImage;
    argument.access = type.is_write_only   ? Access::kWrite
                      : type.is_read_write ? Access::kReadWrite
                                           : Access::kRead;
    argument.image = {
        {ChannelOf(parameter.name, code)},
        {static_cast<uint8_t>(type.opaque[5] - '0'), absl::StrContains(type.opaque, "array")}};
  }
  return argument;
}

}  // namespace

absl::Status ReadOpenClArguments(const KernelCode& code, KernelOutline& outline) {
  const std::vector<TokenSpan> parameters = SplitTokens(code.parameters(), ",");
  if (parameters.size() > kMaxArguments) {
    return absl::InvalidArgumentError(
        absl::StrCat("more arguments than the limit of ", kMaxArguments));
  }
  OpenClTypes types(code.declarations());
  for (const TokenSpan tokens : parameters) {
    if (tokens.size() == 1 && tokens[0] == "void") continue;
    const absl::StatusOr<OpenClTypes::Declarator> parameter = types.ReadParameter(tokens);
    if (!parameter.ok())
      return At(absl::StrCat("argument `", Spelling(tokens), "`"), parameter.status());
    outline.arguments.push_back(ArgumentOf(*parameter, code));
  }
  return absl::OkStatus();
}

}  // namespace hone
