#ifndef HONE_KEYS_ADAPTER_KEY_H_
#define HONE_KEYS_ADAPTER_KEY_H_

#include <compare>
#include <string>

#include "hone/keys/api.h"

namespace hone {

// What makes two devices' timings interchangeable. Indexes and UUIDs are left out because they
// change between boots, and differ between identical cards.
struct AdapterKey {
  Api api = Api::kOpenCl;
  std::string vendor;
  std::string name;
  std::string driver;

  friend auto operator<=>(const AdapterKey&, const AdapterKey&) = default;
};

}  // namespace hone

#endif  // HONE_KEYS_ADAPTER_KEY_H_
