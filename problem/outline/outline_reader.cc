#include "hone/problem/outline/outline_reader.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/problem/outline/kernel_code.h"
#include "hone/problem/outline/knobs.h"
#include "hone/problem/outline/opencl_arguments.h"
#include "hone/problem/outline/shader_interface.h"
#include "hone/problem/outline/workgroup.h"
#include "hone/problem/preprocessor/preprocessor.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

constexpr size_t kMaxCodeBytes = size_t{4} << 20;

// What the compilers define for a usual device.
std::vector<Definition> PredefinedMacros(Api api, std::string_view code) {
  // glslang defines a macro for every extension that it knows.
  static constexpr LazyRE2 kGlslExtension = {R"(\b(GL_[A-Z]+_\w+))", RE2::Latin1};
  static constexpr LazyRE2 kOpenClExtension = {
      R"(\b(cl_khr_(?:fp64|byte_addressable_store|3d_image_writes|\w+_atomics))\b)", RE2::Latin1};
  std::vector<Definition> macros = {{"VULKAN", "100"}, {"__VERSION__", "450"}};
  if (api == Api::kOpenCl) {
    macros = {
        {"__OPENCL_VERSION__", "120"}, {"__OPENCL_C_VERSION__", "120"}, {"CL_VERSION_1_0", "100"},
        {"CL_VERSION_1_1", "110"},     {"CL_VERSION_1_2", "120"},       {"CL_VERSION_2_0", "200"},
        {"CL_VERSION_3_0", "300"},     {"__ENDIAN_LITTLE__", "1"},      {"__IMAGE_SUPPORT__", "1"}};
  }
  const RE2& extension = api == Api::kOpenCl ? *kOpenClExtension : *kGlslExtension;
  for (std::string name; RE2::FindAndConsume(&code, extension, &name);)
    macros.push_back({name, "1"});
  return macros;
}

// A comparison's right side, such as the `n` of `i < n` or of `i >= p.n`.
std::set<std::string> Bounds(const KernelCode& code) {
  std::set<std::string> names;
  for (const TokenSpan tokens : code.reached()) {
    for (size_t at = 1; at < tokens.size(); ++at) {
      if (tokens[at - 1] != "<" && tokens[at - 1] != ">=") continue;
      while (at + 1 < tokens.size() && tokens[at] == "(") ++at;
      while (at + 2 < tokens.size() && tokens[at + 1] == ".") at += 2;
      if (tokens[at].is_name()) names.insert(tokens[at].text);
    }
  }
  return names;
}

absl::Status ReadText(const Source& source, const PreprocessedSource& preprocessed, Api api,
                      std::string_view entry, std::span<const Definition> macros,
                      KernelOutline& outline) {
  HONE_ASSIGN_OR_RETURN(const KernelCode code, KernelCode::Find(preprocessed.tokens, api, entry));
  if (api == Api::kOpenCl || code.entry() != "main") outline.entry = code.entry();
  outline.is_hlsl =
      api == Api::kVulkan &&
      std::ranges::count(code.head(), std::string_view("numthreads"), &Token::text) > 0;
  outline.bounds = Bounds(code);
  HONE_RETURN_IF_ERROR(FindKnobs(preprocessed, code, macros, outline));
  ReadWorkgroup(code, api, outline);
  return api == Api::kOpenCl ? ReadOpenClArguments(code, outline)
                             : ReadShaderInterface(source, macros, outline);
}

}  // namespace

absl::StatusOr<KernelOutline> OutlineKernel(const Source& source, Api api, std::string_view entry,
                                            std::span<const Definition> macros) {
  KernelOutline outline;
  if (IsSpirv(*source.code)) {
    if (!macros.empty()) {
      return At(source.name,
                absl::InvalidArgumentError("SPIR-V is compiled already, so it takes no -D"));
    }
    outline.entry = entry;
    HONE_RETURN_IF_ERROR(At(source.name, ReadShaderInterface(source, {}, outline)));
  } else if (source.code->size() > kMaxCodeBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat(source.name, ": with its includes, it is larger than the limit of ",
                     kMaxCodeBytes, " bytes; write its problem file by hand"));
  } else {
    std::vector<Definition> all = PredefinedMacros(api, *source.code);
    all.insert(all.end(), macros.begin(), macros.end());
    HONE_ASSIGN_OR_RETURN(const PreprocessedSource preprocessed,
                          Preprocess(source.name, *source.code, all));
    HONE_RETURN_IF_ERROR(
        At(source.name, ReadText(source, preprocessed, api, entry, macros, outline)));
  }
  return outline;
}

}  // namespace hone
