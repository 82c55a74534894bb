#ifndef HONE_KEYS_ADAPTER_KEY_H_
#define HONE_KEYS_ADAPTER_KEY_H_

#include <compare>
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

  // api=vulkan vendor=NVIDIA name="NVIDIA H100" driver=580.95
  std::string ToString() const;
  static absl::StatusOr<AdapterKey> Parse(std::string_view text);

  friend auto operator<=>(const AdapterKey&, const AdapterKey&) = default;
  friend std::ostream& operator<<(std::ostream& out, const AdapterKey& key) {
    return out << key.ToString();
  }
  template <typename H>
  friend H AbslHashValue(H hash, const AdapterKey& key) {
    return H::combine(std::move(hash), key.api, key.vendor, key.name, key.driver);
  }
};

}  // namespace hone

#endif  // HONE_KEYS_ADAPTER_KEY_H_
