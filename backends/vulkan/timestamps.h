#ifndef HONE_BACKENDS_VULKAN_TIMESTAMPS_H_
#define HONE_BACKENDS_VULKAN_TIMESTAMPS_H_

#include <cstdint>

#include "absl/time/time.h"

namespace hone::vulkan {

// The time between two readings of a counter that has `valid_bits` bits, and wraps around.
inline absl::Duration Elapsed(uint64_t start, uint64_t stop, uint32_t valid_bits, double tick_ns) {
  const uint64_t mask = valid_bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << valid_bits) - 1;
  return absl::Nanoseconds(static_cast<double>((stop - start) & mask) * tick_ns);
}

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_TIMESTAMPS_H_
