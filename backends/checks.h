#ifndef HONE_BACKENDS_CHECKS_H_
#define HONE_BACKENDS_CHECKS_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/kernel_source.h"

// The checks that do not depend on the API.

namespace hone {

constexpr uint64_t Product(const Dimensions& sizes) {
  return uint64_t{sizes[0]} * sizes[1] * sizes[2];
}

// That there is code, and that its workgroup and subgroup sizes suit the device.
absl::Status CheckSource(const KernelSource& source, const DeviceLimits& limits);

// That the workgroup size in a kernel's code is the one that it will be launched with.
absl::Status CheckDeclaredWorkgroup(const Dimensions& declared, const Dimensions& launched);

absl::Status CheckGroups(const Dimensions& groups, const DeviceLimits& limits);
absl::Status CheckLocalMemory(uint64_t bytes, const DeviceLimits& limits);
absl::Status CheckView(const BufferView& view, uint64_t alignment);

// That `host_bytes` can be written to the start of the view, or read from there.
absl::Status CheckTransfer(const BufferView& view, uint64_t host_bytes);

// That some device could have such an image, and the error of one that has not.
absl::Status CheckImageType(const ImageType& type);
absl::Status NoSuchImage(const ImageType& type);

// That an image of this type can have this extent, if its dimensions and layers have these limits.
absl::Status CheckExtent(const ImageType& type, const Dimensions& extent, const Dimensions& most,
                         uint64_t most_layers);

absl::Status CheckKind(DeclaredArgument::Kind taken, const KernelArgument& given);

// All that Device::Run demands of its commands.
absl::Status CheckCommands(std::span<const Command> commands);

}  // namespace hone

#endif  // HONE_BACKENDS_CHECKS_H_
