#ifndef HONE_TUNER_PROFILER_VENDOR_H_
#define HONE_TUNER_PROFILER_VENDOR_H_

#include <cstdint>
#include <string>

#include "hone/backends/device_info.h"

namespace hone {

// For what no API reports, such as a watchdog or the last level of cache.
enum class Vendor : uint8_t { kAmd, kIntel, kNvidia, kOther };

inline Vendor VendorOf(const DeviceInfo& device) {
  const std::string& name = device.adapter.vendor;
  if (name.starts_with("AMD") || name.starts_with("Advanced Micro")) return Vendor::kAmd;
  if (name.starts_with("Intel")) return Vendor::kIntel;
  return name.starts_with("NVIDIA") ? Vendor::kNvidia : Vendor::kOther;
}

}  // namespace hone

#endif  // HONE_TUNER_PROFILER_VENDOR_H_
