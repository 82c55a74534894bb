#include "hone/backends/opencl/program.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "hone/backends/compiler_options.h"
#include "hone/backends/opencl/type_probe.h"
#include "hone/backends/source_text.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone::opencl {
namespace {

// Macros go into the text because drivers split -D options at spaces, each in its own way.
std::string FullText(const KernelSource& source, const CompilerOptions& options) {
  const std::vector<Definition> macros =
      MacroFilter(*source.code).Mentioned(source.definitions, source.options);
  return absl::StrCat(DefineLines(options.macros), DefineLines(macros), "#line 1 \"",
                      absl::CEscape(source.name), "\"\n", *source.code);
}

cl_program CreateProgram(const Context& context, const std::string& text, std::string_view binary,
                         cl_int* code) {
  const size_t length = binary.empty() ? text.size() : binary.size();
  const char* characters = text.c_str();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  return binary.empty()
             ? clCreateProgramWithSource(context.handle.get(), 1, &characters, &length, code)
             : clCreateProgramWithBinary(context.handle.get(), 1, &context.device, &length, &bytes,
                                         nullptr, code);
}

absl::StatusOr<OwnedProgram> Build(const Context& context, const std::string& text,
                                   std::string_view binary,
                                   const std::vector<std::string>& options) {
  cl_int code = CL_SUCCESS;
  OwnedProgram program(CreateProgram(context, text, binary, &code));
  HONE_RETURN_IF_ERROR(ToStatus(code, "creating the program"));
  const std::string flags = absl::StrCat("-cl-kernel-arg-info ", absl::StrJoin(options, " "));
  code = clBuildProgram(program.get(), 1, &context.device, flags.c_str(), nullptr, nullptr);
  if (code == CL_SUCCESS) return program;
  const absl::Status error = Error(code, "compiling");
  return absl::Status(error.code(), absl::StrCat(error.message(), "\n",
                                                 QueryText(clGetProgramBuildInfo, program.get(),
                                                           context.device, CL_PROGRAM_BUILD_LOG)));
}

absl::StatusOr<OwnedKernel> FindKernel(cl_program program, const std::string& entry) {
  cl_int code = CL_SUCCESS;
  if (!entry.empty()) {
    OwnedKernel kernel(clCreateKernel(program, entry.c_str(), &code));
    if (code == CL_SUCCESS) return kernel;
    if (code != CL_INVALID_KERNEL_NAME) return Error(code, "creating the kernel");
  }
  std::vector<std::string> names = absl::StrSplit(
      QueryText(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), ';', absl::SkipEmpty());
  std::erase_if(names, [](const std::string& name) { return name.starts_with(kProbeName); });
  if (names.empty()) return absl::InvalidArgumentError("there is no __kernel function");
  if (entry.empty() && names.size() == 1) return FindKernel(program, names[0]);
  return absl::InvalidArgumentError(
      absl::StrCat("there is no kernel named \"", entry, "\"", Suggestion(entry, names)));
}

// One build, which may lack the answers that its signature needs.
struct Attempt {
  OwnedProgram program;
  OwnedKernel kernel;
  TypeProbe probe;
  absl::StatusOr<Signature> signature;
};

absl::StatusOr<Attempt> Try(const Context& context, const KernelSource& source,
                            const CompilerOptions& options, const std::string& text,
                            std::string_view binary = "") {
  HONE_ASSIGN_OR_RETURN(OwnedProgram program, Build(context, text, binary, options.others));
  HONE_ASSIGN_OR_RETURN(OwnedKernel kernel, FindKernel(program.get(), source.entry));
  TypeProbe probe(program.get(), context.device);
  absl::StatusOr<Signature> signature = Signature::Create(kernel.get(), source.arguments, probe);
  return Attempt{std::move(program), std::move(kernel), std::move(probe), std::move(signature)};
}

// Builds the text with the questions that its kernel's parameters raise.
absl::StatusOr<Attempt> TryWithProbe(const Context& context, const KernelSource& source,
                                     const CompilerOptions& options, const std::string& text) {
  const std::string key = Fingerprinter()
                              .Add(*source.code)
                              .Add(source.entry)
                              .Add(FingerprintOf(source.arguments))
                              .Finish();
  const QuestionMemory::Entry last = context.questions.Get(key);
  absl::StatusOr<Attempt> first =
      Try(context, source, options, last.compiles ? text + ProbeText(last.questions) : text);
  // These macros may declare other types than the last did.
  if (absl::StrContains(first.status().message(), kProbeName))
    first = Try(context, source, options, text);
  if (!first.ok() || first->probe.answered_all()) return first;
  const Questions& questions = first->probe.asked();
  if (!last.compiles && questions == last.questions) return first;

  absl::StatusOr<Attempt> second = Try(context, source, options, text + ProbeText(questions));
  if (!second.ok() && !absl::IsInvalidArgument(second.status())) return second;
  if (!second.ok() && first->probe.asked_for_members()) {
    // The log repeats itself for every type that the field is compared with.
    static constexpr LazyRE2 kFirstError = {R"(([^\n]*error[^\n]*))"};
    std::string cause;
    RE2::PartialMatch(second.status().message(), *kFirstError, &cause);
    return absl::InvalidArgumentError(
        absl::StrCat("an argument has a field that the kernel's type for it lacks: ", cause));
  }
  context.questions.Set(key, {questions, second.ok()});
  return second.ok() ? std::move(second) : std::move(first);
}

}  // namespace

absl::StatusOr<Program> Program::Create(const Context& context, const KernelSource& source,
                                        std::string_view binary) {
  HONE_ASSIGN_OR_RETURN(const CompilerOptions options, CompilerOptions::Parse(source.options));
  const std::string text = FullText(source, options);
  HONE_ASSIGN_OR_RETURN(Attempt built, binary.empty()
                                           ? TryWithProbe(context, source, options, text)
                                           : Try(context, source, options, text, binary));
  HONE_RETURN_IF_ERROR(built.signature.status());
  return Program{std::move(built.program), std::move(built.kernel), *std::move(built.signature),
                 Fingerprinter().Add(text).Finish()};
}

std::string Program::Binary() const {
  cl_program program = handle.get();
  std::string binary(Query<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* destination = binary.data();
  if (binary.empty() || clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(destination),
                                         static_cast<void*>(&destination), nullptr) != CL_SUCCESS) {
    return "";
  }
  return binary;
}

}  // namespace hone::opencl
