// Finds the best workgroup size for an existing kernel, and keeps it in a TunerCache.
// Usage: workgroup_size CACHE_FILE

#include <iostream>

#include "absl/log/check.h"
#include "hone/backends/opencl/opencl_backend.h"
#include "hone/cache/tuner_cache.h"
#include "hone/problem/problem_keys.h"
#include "hone/space/standard_space.h"
#include "hone/tuner/autotuner.h"

constexpr char kSource[] = R"(
__kernel void square(__global const float* x, __global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = x[i] * x[i];
})";

int main(int argc, char** argv) {
  QCHECK(argc == 2) << "usage: workgroup_size CACHE_FILE";
  const hone::StandardSpace space = {.fewest_threads = 128};
  const hone::Problem problem = {
      .name = "square",
      .shape = {{"n", 1 << 16}},
      .space = space.ToSearchSpace(),
      .arguments = {{.name = "x", .access = hone::Access::kRead, .length = "n"},
                    {.name = "y", .access = hone::Access::kWrite, .length = "n"},
                    {.name = "count", .type = hone::ElementType::kInt32, .value = "n"}},
      .launches = {{.sources = {{hone::Api::kOpenCl, {"square.cl", hone::Share(kSource)}}},
                    .entry = "square",
                    .local = space.WorkgroupSize(),
                    .groups = {"ceil_div(n, WORKGROUP_X)"}}}};

  const hone::TunerProgramKey key = hone::ProgramKey(problem, hone::Api::kOpenCl);
  hone::TunerCache cache = hone::TunerCache::Load(argv[1]).value();
  const bool is_cached = cache.Get(key).has_value();
  if (!is_cached) {
    const auto device = hone::OpenClBackend().Open(0).value();
    const hone::Tuning tuning =
        Autotune(problem, *device, {.max_tuning_time = absl::Seconds(2)}).value();
    const uint32_t best = tuning.config.value().at("WORKGROUP_X").AsInteger().value();
    cache.Set(key, {best, 1, 1});
    CHECK_OK(cache.Save(argv[1]));
  }
  std::cout << (is_cached ? "cached: " : "tuned: ") << cache.Get(key).value()[0] << " threads\n";
}
