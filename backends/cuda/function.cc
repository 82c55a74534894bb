#include "hone/backends/cuda/function.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/backends/checks.h"
#include "hone/util/status_macros.h"

namespace hone::cuda {
namespace {

constexpr uint64_t kLargestPortableCluster = 8;

std::string Text(const Dimensions& sizes) { return absl::StrJoin(sizes, " x "); }

}  // namespace

// It points into itself.
struct Function::Configuration {
  Configuration(const Function& function, CUstream stream, const Dimensions& groups,
                uint32_t dynamic_shared_bytes)
      : launch{groups[0],
               groups[1],
               groups[2],
               function.local_[0],
               function.local_[1],
               function.local_[2],
               dynamic_shared_bytes,
               stream,
               attributes.data(),
               0} {
    if (const Dimensions& cluster = function.cluster_; Product(cluster) > 1) {
      CUlaunchAttribute& attribute = attributes[launch.numAttrs++];
      attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
      attribute.value.clusterDim = {cluster[0], cluster[1], cluster[2]};
    }
    if (function.cooperative_) {
      CUlaunchAttribute& attribute = attributes[launch.numAttrs++];
      attribute.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
      attribute.value.cooperative = 1;
    }
  }
  Configuration(const Configuration&) = delete;

  std::array<CUlaunchAttribute, 2> attributes = {};
  CUlaunchConfig launch;
};

Function::Function(const Context& context, CUfunction handle, const KernelSource& source)
    : context_(&context),
      handle_(handle),
      local_(source.local),
      cluster_(source.cluster),
      cooperative_(source.cooperative),
      registers_(Attribute(CU_FUNC_ATTRIBUTE_NUM_REGS)),
      most_threads_(Attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)),
      static_shared_bytes_(Attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)),
      stack_bytes_(Attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)) {}

uint32_t Function::Attribute(CUfunction_attribute attribute) const {
  int value = 0;
  context_->driver.cuFuncGetAttribute(&value, attribute, handle_);
  return value;
}

absl::StatusOr<Function> Function::Create(const Context& context, CUfunction handle,
                                          const KernelSource& source) {
  Function function(context, handle, source);
  if (const uint32_t width = function.Attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
      width != 0) {
    function.cluster_ = {width, function.Attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                         function.Attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
    if (Product(source.cluster) > 1 && source.cluster != function.cluster_) {
      return absl::InvalidArgumentError(
          absl::StrCat("the code declares a cluster of ", Text(function.cluster_),
                       " but is launched with ", Text(source.cluster), "; make the two agree"));
    }
  }
  function.has_attributes_ = function.cooperative_ || Product(function.cluster_) > 1;
  const Driver& driver = context.driver;
  if (Product(function.cluster_) > kLargestPortableCluster) {
    HONE_RETURN_IF_ERROR(context.Note(
        driver.cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
        "allowing a large cluster"));
  }
  // This only lifts the limit of 48 KiB. Each launch takes what it asks for.
  if (const uint64_t most = context.info.limits.dynamic_local_memory_bytes;
      most > function.static_shared_bytes_) {
    HONE_RETURN_IF_ERROR(context.Note(
        driver.cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  static_cast<int>(most - function.static_shared_bytes_)),
        "allowing more shared memory"));
  }
  return function;
}

std::map<std::string, double> Function::Resources() const {
  return {{"registers", registers_},
          {"shared_bytes", static_shared_bytes_},
          {"stack_bytes", stack_bytes_}};
}

absl::Status Function::CheckFits(const Dimensions& groups, uint64_t dynamic_shared_bytes) const {
  DeviceLimits limits = context_->info.limits;
  HONE_RETURN_IF_ERROR(CheckGroups(groups, limits));
  if (Product(local_) > most_threads_) {
    return absl::FailedPreconditionError(
        absl::StrCat("a workgroup of ", Product(local_), " threads exceeds this kernel's limit of ",
                     most_threads_, ", which follows from its ", registers_,
                     " registers a thread or its __launch_bounds__"));
  }
  limits.local_memory_bytes = limits.dynamic_local_memory_bytes;
  HONE_RETURN_IF_ERROR(CheckLocalMemory(static_shared_bytes_ + dynamic_shared_bytes, limits));
  if (!has_attributes_ || Product(groups) == 0) return absl::OkStatus();
  const ScopedContext current(*context_);
  return Product(cluster_) > 1 ? CheckCluster(groups, dynamic_shared_bytes)
                               : CheckAllResident(groups, dynamic_shared_bytes);
}

absl::Status Function::CheckCluster(const Dimensions& groups, uint32_t dynamic_shared_bytes) const {
  for (size_t axis = 0; axis < groups.size(); ++axis) {
    if (groups[axis] % cluster_[axis] == 0) continue;
    return absl::FailedPreconditionError(
        absl::StrCat(Text(groups), " workgroups are not whole clusters of ", Text(cluster_),
                     "; round the launch's groups up"));
  }
  const Configuration configuration(*this, nullptr, groups, dynamic_shared_bytes);
  int clusters = 0;
  HONE_RETURN_IF_ERROR(context_->Note(
      context_->driver.cuOccupancyMaxActiveClusters(&clusters, handle_, &configuration.launch),
      absl::StrCat("finding room for a cluster of ", Text(cluster_))));
  const uint64_t needed = cooperative_ ? Product(groups) / Product(cluster_) : 1;
  if (static_cast<uint64_t>(clusters) >= needed) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the device holds ", clusters, " clusters of ", Text(cluster_),
                   " such workgroups at once, and the launch needs ", needed));
}

absl::Status Function::CheckAllResident(const Dimensions& groups,
                                        uint32_t dynamic_shared_bytes) const {
  int each = 0;
  HONE_RETURN_IF_ERROR(
      context_->Note(context_->driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                         &each, handle_, static_cast<int>(Product(local_)), dynamic_shared_bytes),
                     "finding room for a cooperative launch"));
  const uint64_t most = each * context_->info.limits.compute_units;
  if (Product(groups) <= most) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("a cooperative launch of ", Product(groups),
                                                    " workgroups exceeds the ", most,
                                                    " that the device holds at once"));
}

CUresult Function::LaunchWithAttributes(CUstream stream, const Dimensions& groups,
                                        uint32_t dynamic_shared_bytes, void** parameters) const {
  const Configuration configuration(*this, stream, groups, dynamic_shared_bytes);
  return context_->driver.cuLaunchKernelEx(&configuration.launch, handle_, parameters, nullptr);
}

}  // namespace hone::cuda
