#ifndef HONE_CACHE_BY_CONFIG_H_
#define HONE_CACHE_BY_CONFIG_H_

#include <cstddef>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "hone/space/value.h"

namespace hone {

struct PointedConfig {
  size_t operator()(const Bindings* config) const { return absl::HashOf(*config); }
  bool operator()(const Bindings* a, const Bindings* b) const { return *a == *b; }
};

// An index of configurations that lie elsewhere, and stay there.
template <typename T>
using ByConfig = absl::flat_hash_map<const Bindings*, T, PointedConfig, PointedConfig>;

}  // namespace hone

#endif  // HONE_CACHE_BY_CONFIG_H_
