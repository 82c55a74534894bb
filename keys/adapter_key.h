#ifndef HONE_KEYS_ADAPTER_KEY_H_
#define HONE_KEYS_ADAPTER_KEY_H_

#include <compare>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "hone/keys/api.h"

namespace hone {

// What makes two devices' timings interchangeable. Indexes and UUIDs are left out because they
// change between boots, and differ between identical cards.
struct AdapterKey {
  Api api = Api::kOpenCl;
  std::string vendor;
  std::string name;
  std::string driver;
  // These tell apart devices of one name. Each is empty or 0 where the API does not say.
  std::string model;  // The board, where the name is only that of its instruction set.
  uint64_t compute_units = 0;
  uint64_t memory_gib = 0;  // Of a discrete GPU only, since shared memory varies between boots.

  static constexpr uint64_t NearestGib(uint64_t bytes) { return (bytes + (1U << 29)) >> 30; }

  // The key that files of format 1 have for this device, which is the same for all its sizes.
  AdapterKey WithoutSize() const { return {api, vendor, name, driver}; }
  // Whether what was stored under this key serves `device`.
  bool Covers(const AdapterKey& device) const {
    return *this == device || *this == device.WithoutSize();
  }

  // api=vulkan vendor=NVIDIA name="NVIDIA H100" driver=580.95 compute_units=132 memory_gib=80
  std::string ToString() const;
  static absl::StatusOr<AdapterKey> Parse(std::string_view text);

  friend auto operator<=>(const AdapterKey&, const AdapterKey&) = default;
  friend std::ostream& operator<<(std::ostream& out, const AdapterKey& key) {
    return out << key.ToString();
  }
  template <typename H>
  friend H AbslHashValue(H hash, const AdapterKey& key) {
    return H::combine(std::move(hash), key.api, key.vendor, key.name, key.driver, key.model,
                      key.compute_units, key.memory_gib);
  }
};

}  // namespace hone

#endif  // HONE_KEYS_ADAPTER_KEY_H_
