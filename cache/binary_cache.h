#ifndef HONE_CACHE_BINARY_CACHE_H_
#define HONE_CACHE_BINARY_CACHE_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "hone/keys/adapter_key.h"

namespace hone {

// Compiled kernels, shared among threads and processes. Past the size cap, those that were used
// longest ago go.
class BinaryCache {
 public:
  static constexpr uint64_t kDefaultCap = uint64_t{256} << 20;

  // `folder` is usually CacheFolder::BinariesFolder().
  explicit BinaryCache(std::filesystem::path folder, uint64_t cap_bytes = kDefaultCap)
      : folder_(std::move(folder)), cap_bytes_(cap_bytes) {}

  // `fingerprint` must cover all that the binary depends on besides the adapter, such as Vulkan's
  // pipelineCacheUUID. A binary that fails its checksum is a miss: a driver never sees it.
  std::optional<std::string> Get(const AdapterKey& adapter, std::string_view fingerprint) const;
  // kResourceExhausted if the binary alone is over the cap.
  absl::Status Put(const AdapterKey& adapter, std::string_view fingerprint,
                   std::string_view binary) const;

  // Removes binaries until at most `bytes` are left.
  absl::Status Shrink(uint64_t bytes) const;
  uint64_t SizeInBytes() const;

 private:
  std::filesystem::path PathOf(const AdapterKey& adapter, std::string_view fingerprint) const;

  std::filesystem::path folder_;
  uint64_t cap_bytes_;
};

}  // namespace hone

#endif  // HONE_CACHE_BINARY_CACHE_H_
