#include "hone/problem/outline/outline_reader.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hone/backends/compiler_options.h"
#include "hone/problem/outline/c_syntax.h"
#include "hone/problem/outline/cuda_arguments.h"
#include "hone/problem/outline/kernel_code.h"
#include "hone/problem/outline/kernel_template.h"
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

struct Language {
  KernelMarks marks;
  std::string_view macros;  // What its compiler defines for a usual device, as NAME=VALUE words.
  const char* extensions;   // Matches the further macros that it defines as 1, if there are any.
};

// In the order of Api.
constexpr auto kLanguages = std::to_array<Language>({
    {{" kernel __kernel ", "", "`__kernel void NAME(...)`"},
     "__OPENCL_VERSION__=120 __OPENCL_C_VERSION__=120 CL_VERSION_1_0=100 CL_VERSION_1_1=110 "
     "CL_VERSION_1_2=120 CL_VERSION_2_0=200 CL_VERSION_3_0=300 __ENDIAN_LITTLE__=1 "
     "__IMAGE_SUPPORT__=1",
     R"(\b(cl_khr_(?:fp64|byte_addressable_store|3d_image_writes|\w+_atomics))\b)"},
    // glslang defines a macro for every extension that it knows.
    {{" numthreads ", "main", "main()"}, "VULKAN=100 __VERSION__=450", R"(\b(GL_[A-Z]+_\w+))"},
    {{" __global__ ", "", "`__global__ void NAME(...)`"},
     "__CUDACC__=1 __CUDACC_RTC__=1 __CUDA_ARCH__=800 __CUDACC_VER_MAJOR__=12 "
     "__CUDACC_VER_MINOR__=4 CUDA_VERSION=12040 CUDART_VERSION=12040 __cplusplus=201703L "
     "__has_include(name)=1",
     nullptr},
});

const Language& LanguageOf(Api api) { return kLanguages.at(static_cast<size_t>(api)); }

std::vector<Definition> PredefinedMacros(const Language& language, std::string_view code) {
  std::vector<Definition> macros;
  for (const std::string_view word : absl::StrSplit(language.macros, ' '))
    macros.push_back(DefinitionOf(word));
  if (language.extensions == nullptr) return macros;
  const RE2 extension(language.extensions, RE2::Latin1);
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
  const KernelMarks& marks = LanguageOf(api).marks;
  const size_t name_end = std::min(entry.find('<'), entry.size());
  HONE_ASSIGN_OR_RETURN(const KernelCode code,
                        KernelCode::Find(preprocessed.tokens, marks,
                                         absl::StripAsciiWhitespace(entry.substr(0, name_end))));
  if (code.entry() != marks.name) outline.entry = code.entry();
  outline.bounds = Bounds(code);
  HONE_RETURN_IF_ERROR(FindKnobs(preprocessed, code, macros, outline));
  HONE_ASSIGN_OR_RETURN(const std::vector<TemplateType> template_types,
                        InstantiateKernel(code, entry.substr(name_end), outline));
  ReadWorkgroup(code, api, outline);
  switch (api) {
    case Api::kOpenCl:
      return ReadOpenClArguments(code, outline);
    case Api::kCuda:
      return ReadCudaArguments(code, template_types, outline);
    case Api::kVulkan:
      break;
  }
  outline.is_hlsl = HasToken(code.head(), "numthreads");
  return ReadShaderInterface(source, macros, outline);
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
  } else if (IsBinary(*source.code) || absl::EndsWithIgnoreCase(source.name, ".ptx")) {
    return At(source.name,
              absl::InvalidArgumentError("PTX and cubin files do not state their arguments' types; "
                                         "give the .cu file, or write the problem file by hand"));
  } else if (source.code->size() > kMaxCodeBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat(source.name, ": with its includes, it is larger than the limit of ",
                     kMaxCodeBytes, " bytes; write its problem file by hand"));
  } else {
    std::vector<Definition> all = PredefinedMacros(LanguageOf(api), *source.code);
    all.insert(all.end(), macros.begin(), macros.end());
    HONE_ASSIGN_OR_RETURN(const PreprocessedSource preprocessed,
                          Preprocess(source.name, *source.code, all));
    HONE_RETURN_IF_ERROR(
        At(source.name, ReadText(source, preprocessed, api, entry, macros, outline)));
  }
  return outline;
}

}  // namespace hone
