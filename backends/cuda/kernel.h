#ifndef HONE_BACKENDS_CUDA_KERNEL_H_
#define HONE_BACKENDS_CUDA_KERNEL_H_

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/cuda/compiled_kernel.h"
#include "hone/backends/cuda/context.h"
#include "hone/backends/cuda/function.h"
#include "hone/backends/cuda/module.h"
#include "hone/backends/cuda/signature.h"
#include "hone/backends/device.h"

namespace hone::cuda {

class CudaKernel final : public Kernel {
 public:
  static absl::StatusOr<std::unique_ptr<Kernel>> Create(const Context& context,
                                                        const KernelSource& source,
                                                        CompiledKernel compiled);

  std::string CodeFingerprint() const override;
  std::string Binary() const override { return compiled_.Encode(source_); }
  std::map<std::string, double> Resources() const override;
  absl::Status Check(const Dimensions& groups,
                     std::span<const KernelArgument> arguments) const override;
  absl::Status Enqueue(void* stream, const Dimensions& groups,
                       std::span<const KernelArgument> arguments) const override;

  // The two halves of Enqueue, so that a timer can leave the first out.
  absl::Status SetSymbols(CUstream stream, std::span<const KernelArgument> arguments) const;
  absl::Status Launch(CUstream stream, const Dimensions& groups,
                      std::span<const KernelArgument> arguments) const;

 private:
  struct Symbol {
    size_t position;  // Among the arguments.
    Module::Variable variable;
  };

  CudaKernel(const Context& context, KernelSource source, CompiledKernel compiled,
             std::unique_ptr<Module> module, const Function& function, Signature signature)
      : context_(context),
        source_(std::move(source)),
        compiled_(std::move(compiled)),
        module_(std::move(module)),
        function_(function),
        signature_(std::move(signature)) {}

  absl::Status FindSymbols();
  absl::Status CheckArguments(std::span<const KernelArgument> arguments) const;
  absl::Status CheckArgument(const Signature::Slot& slot, size_t position,
                             const KernelArgument& argument) const;
  // For all but the buffers and scalars that fit.
  [[gnu::noinline]] absl::Status PutUncommon(const Signature::Slot& slot, size_t position,
                                             const KernelArgument& argument, std::byte* to) const;

  const Context& context_;
  const KernelSource source_;
  const CompiledKernel compiled_;
  const std::unique_ptr<Module> module_;
  const Function function_;
  const Signature signature_;
  std::vector<Symbol> symbols_;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_KERNEL_H_
