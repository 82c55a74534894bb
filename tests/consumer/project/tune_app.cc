// Tunes a kernel, and stores the decision in the folder named by its argument.
#include <iostream>

#include "hone/backends/opencl/opencl_backend.h"
#include "hone/problem/problem_file.h"
#include "hone/tuner/autotuner.h"

int main(int /*argc*/, char** argv) {
  const auto device = hone::OpenClBackend().Open(0).value();
  const hone::Tuning tuning =
      hone::Autotune(hone::ReadProblem("fill.toml").value(), *device, {.cache_dir = argv[1]})
          .value();
  std::cout << ToString(tuning.config.value()) << "\n";
  return tuning.stored ? 0 : 1;
}
