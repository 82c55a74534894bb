#include "hone/backends/cuda/compiler.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/backends/checks.h"
#include "hone/backends/compiler_options.h"
#include "hone/backends/cuda/nvrtc_library.h"
#include "hone/backends/cuda/standard_headers.h"
#include "hone/backends/source_text.h"
#include "hone/backends/type_checks.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone::cuda {
namespace {

// nvcc gives every kernel these, through the host's compiler and its headers.
constexpr std::string_view kPreamble = R"(typedef unsigned int uint; typedef unsigned short ushort;
#define __asm__ asm
#define __volatile__ volatile
)";

bool IsPtx(std::string_view code) {
  static constexpr LazyRE2 kStart = {R"((?s)^(?:\s|//[^\n]*\n|/\*.*?\*/)*\.version\s)",
                                     RE2::Latin1};
  return RE2::PartialMatch(code, *kStart);
}

std::vector<std::string> SymbolNames(const KernelSource& source) {
  std::vector<std::string> names;
  for (const DeclaredArgument& argument : source.arguments) {
    if (argument.binding.is_symbol) names.push_back(argument.name);
  }
  return names;
}

// A source with its definitions in place.
struct Unit {
  std::string text;
  std::string entry;
};

// A definition that the entry names is a template argument. It is a macro too, unless that would
// replace the name of a template's parameter.
Unit Assemble(const KernelSource& source, const CompilerOptions& options) {
  std::string entry = source.entry;
  const absl::flat_hash_set<std::string> in_entry = Identifiers(entry);
  std::vector<Definition> definitions;
  for (const Definition& definition : source.definitions) {
    if (in_entry.contains(definition.name)) {
      RE2::GlobalReplace(&entry, absl::StrCat(R"(\b)", definition.name, R"(\b)"),
                         absl::StrReplaceAll(definition.value, {{"\\", "\\\\"}}));
      const RE2 as_parameter(
          absl::StrCat(R"(\btemplate\s*<[^;{}()]*\w\s+)", definition.name, R"(\s*[,=>])"),
          RE2::Latin1);
      if (RE2::PartialMatch(WithoutComments(*source.code), as_parameter)) continue;
    }
    definitions.push_back(definition);
  }
  definitions = MacroFilter(*source.code).Mentioned(definitions, source.options);
  return {absl::StrCat(kPreamble, DefineLines(options.macros), DefineLines(definitions),
                       "#line 1 \"", absl::CEscape(source.name), "\"\n", *source.code, "\n"),
          entry};
}

std::vector<std::string> FlagsFor(const Nvrtc& nvrtc, const DeviceInfo& device,
                                  const CompilerOptions& options) {
  // NVRTC always optimises and refuses nvcc's levels. OpenCL's options may be meant for all APIs.
  static constexpr LazyRE2 kForOthers = {"-O[0-3]|-cl-.*"};
  static constexpr LazyRE2 kArchitecture = {"(-arch|--gpu-architecture)(=.*)?"};
  // Sources for nvcc have host functions, and headers such as cuda.h declare some.
  std::vector<std::string> flags = {"--device-as-default-execution-space", "--ptxas-options=-v"};
  // Its cache starts the driver in every compiler, and hides the log that has the spills.
  if (std::pair(nvrtc.major, nvrtc.minor) >= std::pair(12, 9)) flags.emplace_back("--no-cache");
  bool has_architecture = false;
  for (const std::string& option : options.others) {
    has_architecture |= RE2::FullMatch(option, *kArchitecture);
    if (!RE2::FullMatch(option, *kForOthers)) flags.push_back(option);
  }
  if (!has_architecture) flags.push_back("--gpu-architecture=" + device.architecture);
  for (const std::filesystem::path& folder : nvrtc.include_folders) {
    flags.push_back("--include-path=" + folder.string());
  }
  return flags;
}

// One run of NVRTC.
class Program {
 public:
  Program(const Nvrtc& nvrtc, const std::string& name, const std::string& text,
          const std::vector<std::string>& expressions, const std::vector<std::string>& flags)
      : nvrtc_(nvrtc) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const StandardHeader& header : StandardHeaders()) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    result_ = nvrtc.nvrtcCreateProgram(&handle_, text.c_str(), name.c_str(),
                                       static_cast<int>(names.size()), texts.data(), names.data());
    if (result_ != NVRTC_SUCCESS) return;
    for (const std::string& expression : expressions) {
      nvrtc.nvrtcAddNameExpression(handle_, expression.c_str());
    }
    std::vector<const char*> words;
    for (const std::string& flag : flags) words.push_back(flag.c_str());
    result_ = nvrtc.nvrtcCompileProgram(handle_, static_cast<int>(words.size()), words.data());
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { nvrtc_.nvrtcDestroyProgram(&handle_); }

  nvrtcResult result() const { return result_; }
  std::string Log() const { return Text(nvrtc_.nvrtcGetProgramLogSize, nvrtc_.nvrtcGetProgramLog); }
  std::string Ptx() const { return Text(nvrtc_.nvrtcGetPTXSize, nvrtc_.nvrtcGetPTX); }
  // Empty if an option asked for PTX only.
  std::string Cubin() const { return Bytes(nvrtc_.nvrtcGetCUBINSize, nvrtc_.nvrtcGetCUBIN); }

  std::string LoweredName(const std::string& expression) const {
    const char* name = nullptr;
    nvrtc_.nvrtcGetLoweredName(handle_, expression.c_str(), &name);
    return name == nullptr ? "" : name;
  }

 private:
  std::string Bytes(auto get_size, auto get) const {
    size_t size = 0;
    if (get_size(handle_, &size) != NVRTC_SUCCESS || size == 0) return "";
    std::string bytes(size, '\0');
    get(handle_, bytes.data());
    return bytes;
  }
  std::string Text(auto get_size, auto get) const {
    const std::string bytes = Bytes(get_size, get);
    return bytes.substr(0, bytes.find('\0'));
  }

  const Nvrtc& nvrtc_;
  nvrtcProgram handle_ = nullptr;
  nvrtcResult result_;
};

// `log` has hone's own additions in it, which say something only if the user's text compiles.
absl::Status CompileError(const Nvrtc& nvrtc, nvrtcResult result, std::string log,
                          std::string_view entry) {
  static constexpr LazyRE2 kPlace = {R"((?m)^(\S[^\n(]*)\((\d+)\): )", RE2::Latin1};
  static constexpr LazyRE2 kOwnError = {R"((?m)^(?:hone_probe|__nv_name_map):\d+: error: ([^\n]*))",
                                        RE2::Latin1};
  static constexpr LazyRE2 kAnyError = {R"((?m)^\S[^\n]*:\d+: (?:catastrophic )?error)",
                                        RE2::Latin1};
  if (result == NVRTC_ERROR_OUT_OF_MEMORY)
    return absl::ResourceExhaustedError("NVRTC ran out of memory");
  RE2::GlobalReplace(&log, *kPlace, R"(\1:\2: )");
  std::array<std::string_view, 2> own;
  if (kOwnError->Match(log, 0, log.size(), RE2::UNANCHORED, own.data(), own.size())) {
    const std::string cause(own[1]);
    log.resize(own[0].data() - log.data());
    if (!RE2::PartialMatch(log, *kAnyError)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the entry \"", entry, "\" does not name one __global__ function: ", cause,
                       "; give it with its namespace, and a template with its arguments"));
    }
  }
  if (absl::StrContains(log, "open source file") && nvrtc.include_folders.empty()) {
    absl::StrAppend(
        &log, "\nNo CUDA headers lie beside ", nvrtc.path.string(),
        "; install them too, as pip's cuda-toolkit[cudart,cccl] or conda's cuda-cudart-dev");
  }
  return absl::InvalidArgumentError(
      absl::StrCat("compiling failed\n", absl::StripAsciiWhitespace(log)));
}

std::optional<uint32_t> SpillBytes(const std::string& log, const std::string& entry) {
  static constexpr LazyRE2 kSpills = {R"((\d+) bytes spill stores)"};
  const size_t start = log.find(absl::StrCat("Function properties for ", entry, "\n"));
  uint32_t bytes = 0;
  if (start == std::string::npos || !RE2::PartialMatch(log.substr(start), *kSpills, &bytes))
    return std::nullopt;
  return bytes;
}

// Such a name is mangled as _ZN, the namespaces, its length, itself and E.
bool HasVariableInANamespace(const std::string& ptx, const std::string& name) {
  return RE2::PartialMatch(ptx, absl::StrCat(R"(\.(?:const|global) [^;=]* _ZN\w+)", name.size(),
                                             RE2::QuoteMeta(name), R"(E\b)"));
}

absl::StatusOr<CompiledKernel> CompileText(const DeviceInfo& device, const KernelSource& source) {
  HONE_ASSIGN_OR_RETURN(const Nvrtc* nvrtc, Nvrtc::Load(device.compiler_path));
  HONE_ASSIGN_OR_RETURN(const CompilerOptions options, CompilerOptions::Parse(source.options));
  const Unit unit = Assemble(source, options);
  const std::vector<std::string> flags = FlagsFor(*nvrtc, device, options);
  std::vector<std::string> variables = SymbolNames(source);
  while (true) {
    std::vector<std::string> expressions = {unit.entry};
    for (const std::string& variable : variables) expressions.push_back("&" + variable);
    const Program program(*nvrtc, source.name,
                          unit.text + ProbeText(unit.entry, source.arguments, variables),
                          expressions, flags);
    const std::string log = program.Log();
    if (program.result() != NVRTC_SUCCESS) {
      // An #if may leave a variable out of this configuration.
      const auto is_undefined = [&](const std::string& variable) {
        return absl::StrContains(log, absl::StrCat("identifier \"", variable, "\" is undefined"));
      };
      if (std::erase_if(variables, is_undefined) > 0) continue;
      return CompileError(*nvrtc, program.result(), log, unit.entry);
    }
    const std::string ptx = program.Ptx();
    CompiledKernel kernel = {.image = program.Cubin(),
                             .entry = program.LoweredName(unit.entry),
                             .types = ReadProbe(ptx)};
    if (kernel.image.empty()) kernel.image = ptx;
    kernel.spill_bytes = SpillBytes(log, kernel.entry);
    for (const std::string& name : SymbolNames(source)) {
      if (std::ranges::count(variables, name) > 0) {
        kernel.variables[name] = program.LoweredName("&" + name);
      } else if (HasVariableInANamespace(ptx, name)) {
        return ArgumentError(
            {.name = name},
            absl::StrCat(
                "the variable lies in a namespace; name the argument in full, as in \"outer::",
                name, "\""));
      }
    }
    return kernel;
  }
}

}  // namespace

absl::StatusOr<CompiledKernel> Compile(const DeviceInfo& device, const KernelSource& source) {
  HONE_RETURN_IF_ERROR(CheckSource(source, device.limits));
  if (source.entry.empty())
    return absl::InvalidArgumentError("a launch needs an entry: the kernel's name");
  if (!IsBinary(*source.code) && !IsPtx(*source.code)) return CompileText(device, source);
  CompiledKernel kernel = {.image = *source.code, .entry = source.entry};
  for (const std::string& name : SymbolNames(source)) kernel.variables[name] = name;
  return kernel;
}

}  // namespace hone::cuda
