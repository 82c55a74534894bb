#include "hone/backends/cuda/kernel.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/backends/checks.h"
#include "hone/backends/cuda/image.h"
#include "hone/backends/cuda/tensor_map.h"
#include "hone/backends/source_text.h"
#include "hone/backends/type_checks.h"
#include "hone/backends/value_arguments.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::cuda {
namespace {

using Kind = DeclaredArgument::Kind;
using Use = Signature::Slot::Use;

// A kernel may load 16 bytes at once, and is verified on buffers that allow it. On one that does
// not, it would fault and take the application's context along.
constexpr uint64_t kAddressAlignment = 16;

bool HasSlot(const KernelArgument& argument) {
  return !std::holds_alternative<LocalMemory>(argument) &&
         !std::holds_alternative<Sampler>(argument);
}

uint64_t DynamicSharedBytes(std::span<const KernelArgument> arguments) {
  constexpr uint64_t kFarTooMany = uint64_t{1} << 48;  // So that the sum cannot overflow.
  uint64_t bytes = 0;
  for (const KernelArgument& argument : arguments) {
    if (const auto* local = std::get_if<LocalMemory>(&argument))
      bytes += std::min(local->bytes, kFarTooMany);
  }
  return bytes;
}

absl::Status CheckAddress(const BufferView& view) {
  HONE_RETURN_IF_ERROR(CheckView(view, 1));
  if (AddressOf(view) % kAddressAlignment == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the buffer's address must be a multiple of ", kAddressAlignment));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Kernel>> CudaKernel::Create(const Context& context,
                                                           const KernelSource& source,
                                                           CompiledKernel compiled) {
  const ScopedContext current(context);
  HONE_ASSIGN_OR_RETURN(std::unique_ptr<Module> module, Module::Load(context, compiled.image));
  HONE_ASSIGN_OR_RETURN(CUfunction handle, module->FindFunction(compiled.entry));
  HONE_ASSIGN_OR_RETURN(const Function function, Function::Create(context, handle, source));
  HONE_ASSIGN_OR_RETURN(
      Signature signature,
      Signature::Create(
          source.arguments,
          compiled.types ? *compiled.types : ProbedTypes{module->ParametersOf(handle)},
          compiled.types.has_value()));
  std::unique_ptr<CudaKernel> kernel(new CudaKernel(
      context, source, std::move(compiled), std::move(module), function, std::move(signature)));
  HONE_RETURN_IF_ERROR(kernel->FindSymbols());
  return kernel;
}

absl::Status CudaKernel::FindSymbols() {
  for (size_t position = 0; position < source_.arguments.size(); ++position) {
    const DeclaredArgument& argument = source_.arguments[position];
    if (!argument.binding.is_symbol) continue;
    const auto name = compiled_.variables.find(argument.name);
    if (const auto variable = name == compiled_.variables.end()
                                  ? std::nullopt
                                  : module_->FindVariable(name->second)) {
      symbols_.push_back({position, *variable});
      continue;
    }
    // An #if may have left it out, or this kernel may take it as a parameter only.
    const bool is_in_text =
        compiled_.types &&
        Identifiers(WithoutComments(*source_.code)).contains(FunctionName(argument.name));
    if (is_in_text || signature_.symbols_are_parameters) continue;
    return ArgumentError(argument,
                         "the source has no __constant__ or __device__ variable of this name");
  }
  return absl::OkStatus();
}

std::string CudaKernel::CodeFingerprint() const {
  Fingerprinter fingerprint;
  fingerprint.Add(compiled_.image).Add(compiled_.entry).Add(FingerprintOf(source_.arguments));
  fingerprint.Add(absl::StrJoin(source_.local, " ")).Add(absl::StrJoin(source_.cluster, " "));
  return fingerprint.Add(source_.cooperative ? "cooperative" : "").Finish();
}

std::map<std::string, double> CudaKernel::Resources() const {
  std::map<std::string, double> resources = function_.Resources();
  if (compiled_.spill_bytes) resources["spill_bytes"] = *compiled_.spill_bytes;
  return resources;
}

absl::Status CudaKernel::CheckArgument(const Signature::Slot& slot, size_t position,
                                       const KernelArgument& argument) const {
  const auto* view = std::get_if<BufferView>(&argument);
  const auto* scalar = std::get_if<Scalar>(&argument);
  if (!source_.arguments.empty()) {
    HONE_RETURN_IF_ERROR(CheckKind(source_.arguments[position].kind, argument));
  } else {
    const bool takes_address =
        slot.use == Use::kAddress || (slot.use == Use::kAddressOrScalar && view != nullptr);
    HONE_RETURN_IF_ERROR(CheckKind(takes_address ? Kind::kBuffer : Kind::kScalar, argument));
  }
  if (slot.use == Use::kSymbolOnly) return view == nullptr ? absl::OkStatus() : CheckView(*view, 1);
  if (slot.use == Use::kTensorMap)
    HONE_RETURN_IF_ERROR(CheckTensorMap(source_.arguments[position], view->size));
  if (view != nullptr) return CheckAddress(*view);
  if (scalar == nullptr) {
    return std::get<ImageView>(argument).handle == nullptr
               ? absl::InvalidArgumentError("the image is null")
               : absl::OkStatus();
  }
  if (scalar->size == slot.size) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("takes ", slot.size, " bytes but is given ", scalar->size));
}

absl::Status CudaKernel::CheckArguments(std::span<const KernelArgument> arguments) const {
  if (!source_.arguments.empty() && arguments.size() != source_.arguments.size()) {
    return WrongArgumentCount(source_.arguments.size(), arguments.size());
  }
  if (const size_t given = std::ranges::count_if(arguments, HasSlot);
      given != signature_.slots.size()) {
    return WrongArgumentCount(signature_.slots.size(), given);
  }
  auto slot = signature_.slots.begin();
  for (size_t position = 0; position < arguments.size(); ++position) {
    if (!HasSlot(arguments[position])) continue;
    const absl::Status status = CheckArgument(*slot++, position, arguments[position]);
    if (!status.ok()) return At(absl::StrCat("argument ", position + 1), status);
  }
  for (const auto& [position, variable] : symbols_) {
    const auto* view = std::get_if<BufferView>(&arguments[position]);
    const uint64_t bytes =
        view != nullptr ? view->size : std::get<Scalar>(arguments[position]).size;
    if (bytes <= variable.bytes) continue;
    return absl::FailedPreconditionError(
        absl::StrCat("the ", bytes, " bytes of ", source_.arguments[position].name,
                     " do not fit its variable of ", variable.bytes));
  }
  return absl::OkStatus();
}

absl::Status CudaKernel::Check(const Dimensions& groups,
                               std::span<const KernelArgument> arguments) const {
  HONE_RETURN_IF_ERROR(At(source_.name, CheckArguments(arguments)));
  return At(source_.name, function_.CheckFits(groups, DynamicSharedBytes(arguments)));
}

absl::Status CudaKernel::Enqueue(void* stream, const Dimensions& groups,
                                 std::span<const KernelArgument> arguments) const {
  if (!symbols_.empty()) [[unlikely]] {
    HONE_RETURN_IF_ERROR(At(source_.name, CheckArguments(arguments)));
    HONE_RETURN_IF_ERROR(SetSymbols(static_cast<CUstream>(stream), arguments));
  }
  return Launch(static_cast<CUstream>(stream), groups, arguments);
}

absl::Status CudaKernel::SetSymbols(CUstream stream,
                                    std::span<const KernelArgument> arguments) const {
  if (symbols_.empty()) return absl::OkStatus();
  const Driver& driver = context_.driver;
  const ScopedContext current(context_);
  for (const auto& [position, variable] : symbols_) {
    CUresult result = CUDA_SUCCESS;
    if (const auto* view = std::get_if<BufferView>(&arguments[position])) {
      if (view->size > 0)
        result = driver.cuMemcpyDtoDAsync(variable.address, AddressOf(*view), view->size, stream);
    } else {
      // Unlike a copy from the host, a fill keeps its value when a graph captures it.
      const auto& scalar = std::get<Scalar>(arguments[position]);
      const uint32_t step = scalar.size < 4 ? 1 : 4;
      for (uint32_t at = 0; at < scalar.size && result == CUDA_SUCCESS; at += step) {
        const auto bits = static_cast<uint32_t>(scalar.bits >> (8 * at));
        result = step == 1 ? driver.cuMemsetD8Async(variable.address + at, bits & 0xFF, 1, stream)
                           : driver.cuMemsetD32Async(variable.address + at, bits, 1, stream);
      }
    }
    HONE_RETURN_IF_ERROR(context_.Note(result, "setting a symbol"));
  }
  return absl::OkStatus();
}

absl::Status CudaKernel::PutUncommon(const Signature::Slot& slot, size_t position,
                                     const KernelArgument& argument, std::byte* to) const {
  HONE_RETURN_IF_ERROR(At(absl::StrCat(source_.name, ": argument ", position + 1),
                          CheckArgument(slot, position, argument)));
  if (slot.use == Use::kSymbolOnly) return absl::OkStatus();
  const auto* view = std::get_if<BufferView>(&argument);
  if (slot.use == Use::kTensorMap) {
    return EncodeTensorMap(context_, source_.arguments[position], *view,
                           *reinterpret_cast<CUtensorMap*>(to));
  }
  uint64_t word = 0;
  if (const auto* image = std::get_if<ImageView>(&argument)) {
    HONE_ASSIGN_OR_RETURN(word,
                          CudaImage::ObjectFor(context_, *image, source_.arguments[position]));
  } else {
    word = view != nullptr ? AddressOf(*view) : std::get<Scalar>(argument).bits;
  }
  std::memcpy(to, &word, sizeof(word));
  return absl::OkStatus();
}

absl::Status CudaKernel::Launch(CUstream stream, const Dimensions& groups,
                                std::span<const KernelArgument> arguments) const {
  if (std::ranges::min(groups) == 0) return absl::OkStatus();
  // Clearing these would cost more than all the rest.
  alignas(kTensorMapAlignment) std::array<std::byte, kMostParameterBytes> block;
  std::array<void*, kMostParameters> parameters;
  uint64_t dynamic_shared_bytes = 0;
  auto slot = signature_.slots.begin();
  const auto wrong_count = [&] { return At(source_.name, CheckArguments(arguments)); };
  if (!source_.arguments.empty() && arguments.size() != source_.arguments.size())
    return wrong_count();
  for (const KernelArgument& argument : arguments) {
    if (!HasSlot(argument)) [[unlikely]] {
      dynamic_shared_bytes += DynamicSharedBytes({&argument, 1});
      continue;
    }
    if (slot == signature_.slots.end()) return wrong_count();
    std::byte* to = &block[slot->offset];
    const auto* view = std::get_if<BufferView>(&argument);
    const auto* scalar = std::get_if<Scalar>(&argument);
    if (slot->use == Use::kAddress && view != nullptr &&
        AddressOf(*view) % kAddressAlignment == 0) {
      const CUdeviceptr address = AddressOf(*view);
      std::memcpy(to, &address, sizeof(address));
    } else if (slot->use == Use::kScalar && scalar != nullptr && scalar->size == slot->size) {
      std::memcpy(to, &scalar->bits, slot->size);
    } else {
      HONE_RETURN_IF_ERROR(PutUncommon(*slot, &argument - arguments.data(), argument, to));
    }
    ++slot;
  }
  if (slot != signature_.slots.end()) return wrong_count();
  std::ranges::transform(signature_.parameter_offsets, parameters.begin(),
                         [&](uint32_t offset) { return &block[offset]; });

  CUresult result = function_.Launch(stream, groups, dynamic_shared_bytes, parameters.data());
  if (result == CUDA_SUCCESS) return absl::OkStatus();
  // Usually the context is current already, and asking would cost every launch a call.
  if (result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_INVALID_HANDLE) {
    const ScopedContext current(context_);
    result = function_.Launch(stream, groups, dynamic_shared_bytes, parameters.data());
  }
  return At(source_.name, context_.Note(result, "launching"));
}

}  // namespace hone::cuda
