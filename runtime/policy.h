#ifndef HONE_RUNTIME_POLICY_H_
#define HONE_RUNTIME_POLICY_H_

#include <cstdint>
#include <filesystem>
#include <optional>

#include "absl/status/statusor.h"

namespace hone {

// What a call does when the cache has no decision for it.
enum class Policy : uint8_t {
  kTuneOnFirstUse,    // Waits for a search.
  kTuneInBackground,  // Runs the best known choice, while another thread searches.
  kCacheOnly,         // Runs the best known choice.
  kFrozen,            // Fails with kNotFound.
};

constexpr bool Tunes(Policy policy) {
  return policy == Policy::kTuneOnFirstUse || policy == Policy::kTuneInBackground;
}

// $HONE_POLICY (tune, background, cache_only or frozen), and else `wanted`.
absl::StatusOr<Policy> ChoosePolicy(Policy wanted);

// $HONE_CACHE_DIR, else `wanted`, else the user's cache folder.
absl::StatusOr<std::filesystem::path> ChooseCacheRoot(
    const std::optional<std::filesystem::path>& wanted);

}  // namespace hone

#endif  // HONE_RUNTIME_POLICY_H_
