#ifndef HONE_BENCH_START_UP_H_
#define HONE_BENCH_START_UP_H_

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "hone/backends/linked/all_backends.h"
#include "hone/tuner/workers/worker_main.h"

namespace hone {

// What main() does first. In a worker it never returns.
inline void StartUp(int argc, char** argv) {
  ServeIfWorker(argc, argv, AllBackends());
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kWarning);
  absl::EnableLogPrefix(false);
  // `bazel run` starts in its own tree, but relative paths are the user's.
  if (const char* shell_folder = std::getenv("BUILD_WORKING_DIRECTORY")) {
    std::error_code ignored;
    std::filesystem::current_path(shell_folder, ignored);
  }
}

}  // namespace hone

#endif  // HONE_BENCH_START_UP_H_
