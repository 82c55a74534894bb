#include "hone/backends/checks.h"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/kernel_source.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

std::string Text(const Dimensions& sizes) { return absl::StrJoin(sizes, " x "); }

class CommandChecker {
 public:
  absl::Status operator()(const LaunchCommand& launch) {
    ++work_;
    if (launch.kernel == nullptr) return absl::InvalidArgumentError("a launch has no kernel");
    return launch.kernel->Check(launch.groups, launch.arguments);
  }

  absl::Status operator()(const CopyCommand& copy) {
    ++work_;
    HONE_RETURN_IF_ERROR(CheckView(copy.from, 1));
    HONE_RETURN_IF_ERROR(CheckTransfer(copy.to, copy.from.size));
    if (copy.from.handle == copy.to.handle && copy.from.offset < copy.to.offset + copy.from.size &&
        copy.to.offset < copy.from.offset + copy.from.size) {
      return absl::InvalidArgumentError("a copy's source and destination overlap");
    }
    return absl::OkStatus();
  }

  absl::Status operator()(const ImageCopyCommand& copy) {
    ++work_;
    if (copy.image == nullptr) return absl::InvalidArgumentError("a copy has no image");
    HONE_RETURN_IF_ERROR(CheckTransfer(copy.buffer, copy.image->bytes()));
    constexpr uint64_t kLargestTexel = 16;
    return CheckView(copy.buffer, kLargestTexel);
  }

  absl::Status operator()(const FillCommand& fill) {
    ++work_;
    if (fill.buffer.size % sizeof(fill.pattern) != 0) {
      return absl::InvalidArgumentError("a fill's size must be a multiple of 4");
    }
    return CheckView(fill.buffer, sizeof(fill.pattern));
  }

  absl::Status operator()(StartTimer /*unused*/) {
    if (timing_) return BadTimers();
    timing_ = true;
    work_ = 0;
    return absl::OkStatus();
  }

  absl::Status operator()(StopTimer /*unused*/) {
    if (!timing_ || work_ == 0) return BadTimers();
    timing_ = false;
    return absl::OkStatus();
  }

  absl::Status Finish() const { return timing_ ? BadTimers() : absl::OkStatus(); }

 private:
  static absl::Status BadTimers() {
    return absl::InvalidArgumentError(
        "timers must come in pairs that do not nest, around at least one command");
  }

  bool timing_ = false;
  size_t work_ = 0;
};

}  // namespace

absl::Status CheckSource(const KernelSource& source, const DeviceLimits& limits) {
  if (source.code == nullptr || source.code->empty()) {
    return absl::InvalidArgumentError("the source is empty");
  }
  for (size_t axis = 0; axis < source.local.size(); ++axis) {
    if (source.local[axis] == 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("a workgroup of ", Text(source.local), " has no threads"));
    }
    if (source.local[axis] > limits.max_local[axis]) {
      return absl::FailedPreconditionError(absl::StrCat("a workgroup of ", Text(source.local),
                                                        " exceeds the device's limit of ",
                                                        absl::StrJoin(limits.max_local, " x ")));
    }
  }
  if (Product(source.local) > limits.max_group_size) {
    return absl::FailedPreconditionError(absl::StrCat("a workgroup of ", Text(source.local),
                                                      " exceeds the device's limit of ",
                                                      limits.max_group_size, " threads"));
  }
  if (const uint32_t size = source.subgroup_size;
      size != 0 && (!std::has_single_bit(size) || size < limits.min_subgroup_size ||
                    size > limits.max_subgroup_size)) {
    return absl::FailedPreconditionError(
        absl::StrCat("the device has no subgroup size of ", size, ", only powers of two from ",
                     limits.min_subgroup_size, " to ", limits.max_subgroup_size));
  }
  return absl::OkStatus();
}

absl::Status CheckDeclaredWorkgroup(const Dimensions& declared, const Dimensions& launched) {
  if (declared == launched) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the code declares a workgroup of ",
                                                 Text(declared), " but is launched with ",
                                                 Text(launched), "; make the two agree"));
}

absl::Status CheckGroups(const Dimensions& groups, const DeviceLimits& limits) {
  for (size_t axis = 0; axis < groups.size(); ++axis) {
    if (groups[axis] > limits.max_groups[axis]) {
      return absl::FailedPreconditionError(absl::StrCat(Text(groups),
                                                        " workgroups exceed the device's limit of ",
                                                        absl::StrJoin(limits.max_groups, " x ")));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckLocalMemory(uint64_t bytes, const DeviceLimits& limits) {
  if (bytes <= limits.local_memory_bytes) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(bytes, " bytes of local (shared) memory exceed the device's limit of ",
                   limits.local_memory_bytes));
}

absl::Status CheckView(const BufferView& view, uint64_t alignment) {
  if (view.handle == nullptr) return absl::InvalidArgumentError("the buffer is null");
  if (view.offset % alignment != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the buffer's offset, ", view.offset, ", must be a multiple of ", alignment));
  }
  return absl::OkStatus();
}

absl::Status CheckTransfer(const BufferView& view, uint64_t host_bytes) {
  if (host_bytes > view.size) {
    return absl::InvalidArgumentError(
        absl::StrCat(host_bytes, " bytes do not fit a buffer of ", view.size));
  }
  return CheckView(view, 1);
}

absl::Status CheckImageType(const ImageType& type) {
  const int axes = type.shape.dimensions + (type.shape.is_array ? 1 : 0);
  const uint8_t channels = type.format.channels;
  if (type.shape.dimensions >= 1 && axes <= 3 && std::has_single_bit(channels) && channels <= 4) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "an image has 1, 2 or 4 channels and 1 to 3 dimensions, and a 3D image has no layers");
}

absl::Status NoSuchImage(const ImageType& type) {
  return absl::FailedPreconditionError(absl::StrCat("the device cannot make ", Describe(type.shape),
                                                    " of the format ", FormatName(type.format)));
}

absl::Status CheckExtent(const ImageType& type, const Dimensions& extent, const Dimensions& most,
                         uint64_t most_layers) {
  const auto [dimensions, is_array] = type.shape;
  for (size_t axis = 0; axis < extent.size(); ++axis) {
    uint64_t limit = axis < dimensions ? most[axis] : 1;
    if (axis == dimensions && is_array) limit = most_layers;
    if (extent[axis] >= 1 && extent[axis] <= limit) continue;
    return absl::FailedPreconditionError(absl::StrCat(Describe(type.shape), " cannot be ",
                                                      Text(extent), " on this device: size ",
                                                      axis + 1, " must be from 1 to ", limit));
  }
  return absl::OkStatus();
}

absl::Status CheckKind(DeclaredArgument::Kind taken, const KernelArgument& given) {
  const auto kind = static_cast<DeclaredArgument::Kind>(given.index());
  if (kind == taken) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("takes ", Describe(taken), " but is given ", Describe(kind)));
}

absl::Status CheckCommands(std::span<const Command> commands) {
  CommandChecker checker;
  for (const Command& command : commands) HONE_RETURN_IF_ERROR(std::visit(checker, command));
  return checker.Finish();
}

}  // namespace hone
