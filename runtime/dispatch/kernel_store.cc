#include "hone/runtime/dispatch/kernel_store.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::StatusOr<Executable> KernelStore::Get(Plan plan) {
  return Compile([this](const KernelSource& source) { return Get(source); }, std::move(plan));
}

void KernelStore::Clear() {
  const std::scoped_lock lock(mutex_);
  kernels_.clear();
}

KernelStore::Entry KernelStore::Get(const KernelSource& source) {
  SourceKey key = KeyOf(source);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
    if (kernels_.size() >= limit_) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "the dispatcher holds ", limit_, " kernels already; let the launches' `defines` take ",
          "fewer values, call ReleaseKernels when their work has ended, or raise most_kernels"));
    }
  }
  Entry kernel = Make(source, Fingerprinter().Add(*source.code).Add(key.build).Finish());
  if (IsTransient(kernel.status())) return kernel;
  const std::scoped_lock lock(mutex_);
  return kernels_.try_emplace(std::move(key), std::move(kernel)).first->second;
}

KernelStore::Entry KernelStore::Make(const KernelSource& source, const std::string& fingerprint) {
  const AdapterKey& adapter = device_.info().adapter;
  if (const std::optional<std::string> binary = binaries_.Get(adapter, fingerprint)) {
    if (absl::StatusOr<std::unique_ptr<Kernel>> kernel = device_.Load(source, *binary);
        kernel.ok()) {
      log_.Count(&Counters::kernels_loaded);
      return *std::move(kernel);
    }
  }
  HONE_ASSIGN_OR_RETURN(std::shared_ptr<const Kernel> kernel, device_.Compile(source));
  log_.Count(&Counters::kernels_compiled);
  const std::string binary = kernel->Binary();
  if (binary.empty()) return kernel;
  if (const absl::Status kept = binaries_.Put(adapter, fingerprint, binary); !kept.ok()) {
    std::call_once(warned_,
                   [&] { log_.Say(absl::StrCat("binaries are not cached: ", kept.message())); });
  }
  return kernel;
}

}  // namespace hone
