#ifndef HONE_BACKENDS_SELECT_H_
#define HONE_BACKENDS_SELECT_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"

namespace hone {

// The best device that `selector` allows: a GPU before a CPU, and then in the order of `backends`.
// The selector is empty, an API ("vulkan"), an API and an index ("vulkan:1"), or a pattern of the
// name (RE2, in any case). Starts no more drivers than the answer needs. No match is kNotFound.
absl::StatusOr<DeviceInfo> SelectDevice(std::span<const Backend* const> backends,
                                        std::string_view selector);

// That device, followed by the others of its API and kind that the selector allows. A list of
// indexes ("vulkan:0,2") gives exactly those, and "all" or "vulkan:all" allows any.
absl::StatusOr<std::vector<DeviceInfo>> SelectDevices(std::span<const Backend* const> backends,
                                                      std::string_view selector);

// The very device that `wanted` describes, which another process of this machine opened or adopted.
// It goes by the hardware id, and by the index only among devices that the id does not tell apart.
absl::StatusOr<DeviceInfo> FindSameDevice(std::span<const Backend* const> backends,
                                          const DeviceInfo& wanted);

// Whether the selector is a list of indexes, or "all".
bool AsksForSeveral(std::string_view selector);

// Opens the device that SelectDevice finds.
absl::StatusOr<std::unique_ptr<Device>> OpenDevice(std::span<const Backend* const> backends,
                                                   std::string_view selector);

// Such as "vulkan:0 NVIDIA H100 (discrete GPU, driver NVIDIA 580.65)".
std::string Describe(const DeviceInfo& device);

}  // namespace hone

#endif  // HONE_BACKENDS_SELECT_H_
