// Stores a workgroup size in the folder named by its argument, and reads it back beside a shipped
// one.
#include <iostream>

#include "hone/cache/cache_folder.h"
#include "hone/cache/tuner_cache.h"
#include "hone/keys/adapter_key.h"

int main(int /*argc*/, char** argv) {
  const hone::CacheFolder folder(argv[1]);
  const hone::AdapterKey adapter{hone::Api::kVulkan, "vendor", "name", "driver"};
  hone::TunerCache cache;
  cache.Set("own", {64, 1, 1});
  if (!cache.Save(folder.DecisionsPath(adapter)).ok()) return 1;

  cache.Set("shipped", {128, 1, 1});
  const auto loaded = folder.LoadDecisions(adapter);
  if (loaded.ok() && *loaded == cache) return 0;
  std::cerr << "expected:\n" << cache << "got:\n" << loaded << "\n";
  return 1;
}
