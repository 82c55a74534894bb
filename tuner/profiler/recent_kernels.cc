#include "hone/tuner/profiler/recent_kernels.h"

#include <algorithm>

#include "hone/tuner/verify/stagger.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr size_t kMostKernels = 64;

}  // namespace

absl::StatusOr<std::shared_ptr<const Kernel>> RecentKernels::Compile(const KernelSource& source,
                                                                     bool staggered) {
  SourceKey key = KeyOf(source);
  if (staggered) key.build += " staggered";
  {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(kernels_, key, &decltype(kernels_)::value_type::first);
    if (found != kernels_.end()) return found->second;
  }
  const DeviceInfo& info = device_.info();
  HONE_ASSIGN_OR_RETURN(
      const std::shared_ptr<const Kernel> kernel,
      device_.Compile(staggered ? Staggered(source, info.adapter.api, info.limits.max_subgroup_size)
                                : source));
  const std::scoped_lock lock(mutex_);
  if (kernels_.size() == kMostKernels) kernels_.pop_front();
  kernels_.emplace_back(std::move(key), kernel);
  return kernel;
}

}  // namespace hone
