#include "hone/backends/cuda/module.h"

#include <cxxabi.h>

#include <array>
#include <cstdlib>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "hone/util/errors.h"

namespace hone::cuda {
namespace {

// "sum<4>", of the mangled `void sum<4>(float*)`.
std::string NameInCpp(const char* mangled) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  if (text == nullptr || !std::string_view(mangled).starts_with("_Z")) return mangled;
  const std::string_view name = absl::StripPrefix(text.get(), "void ");
  return std::string(name.substr(0, name.rfind('(')));
}

std::string WithoutSpaces(std::string_view text) { return absl::StrReplaceAll(text, {{" ", ""}}); }

}  // namespace

absl::StatusOr<std::unique_ptr<Module>> Module::Load(const Context& context,
                                                     const std::string& image) {
  std::array<char, 4096> log = {};
  std::array options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values = {log.data(), AsPointer(log.size() - 1)};
  CUmodule handle = nullptr;
  const absl::Status loaded =
      context.Note(context.driver.cuModuleLoadDataEx(&handle, image.c_str(), options.size(),
                                                     options.data(), values.data()),
                   "loading the kernel");
  if (loaded.ok()) return std::unique_ptr<Module>(new Module(context, handle));
  return absl::Status(loaded.code(),
                      absl::StrCat(loaded.message(), log[0] == '\0' ? "" : "\n", log.data()));
}

Module::~Module() {
  if (context_.health.hung()) return;
  const ScopedContext current(context_);
  context_.driver.cuModuleUnload(handle_);
}

absl::StatusOr<CUfunction> Module::FindFunction(const std::string& name) const {
  const Driver& driver = context_.driver;
  CUfunction function = nullptr;
  const CUresult result = driver.cuModuleGetFunction(&function, handle_, name.c_str());
  if (result == CUDA_SUCCESS) return function;
  if (result != CUDA_ERROR_NOT_FOUND) return context_.Note(result, "loading the kernel");

  unsigned count = 0;
  driver.cuModuleGetFunctionCount(&count, handle_);
  std::vector<CUfunction> functions(count);
  driver.cuModuleEnumerateFunctions(functions.data(), count, handle_);
  std::vector<std::string> names;
  std::vector<std::string> matches;
  for (CUfunction each : functions) {
    const char* mangled = "";
    driver.cuFuncGetName(&mangled, each);
    if (WithoutSpaces(names.emplace_back(NameInCpp(mangled))) == WithoutSpaces(name))
      matches.emplace_back(mangled);
  }
  if (matches.size() == 1 && matches.front() != name) return FindFunction(matches.front());
  if (matches.size() > 1) {
    return absl::InvalidArgumentError(absl::StrCat(name, " is overloaded; give one of ",
                                                   absl::StrJoin(matches, ", "), " as the entry"));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("there is no kernel named \"", name, "\"", Suggestion(name, names)));
}

std::optional<Module::Variable> Module::FindVariable(const std::string& name) const {
  Variable variable;
  if (context_.driver.cuModuleGetGlobal(&variable.address, &variable.bytes, handle_,
                                        name.c_str()) != CUDA_SUCCESS) {
    return std::nullopt;
  }
  return variable;
}

std::vector<ProbedType> Module::ParametersOf(CUfunction function) const {
  std::vector<ProbedType> parameters;
  size_t offset = 0;
  size_t size = 0;
  while (context_.driver.cuFuncGetParamInfo(function, parameters.size(), &offset, &size) ==
         CUDA_SUCCESS) {
    parameters.push_back({.size = static_cast<uint32_t>(size)});
  }
  return parameters;
}

}  // namespace hone::cuda
