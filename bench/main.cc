#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "hone/bench/backends.h"
#include "hone/bench/cache_commands.h"
#include "hone/bench/commands.h"
#include "hone/tuner/workers/worker_main.h"

int main(int argc, char** argv) {
  hone::ServeIfWorker(argc, argv, hone::AllBackends());
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kWarning);
  absl::EnableLogPrefix(false);
  // `bazel run` starts in its own tree, but relative paths are the user's.
  if (const char* shell_folder = std::getenv("BUILD_WORKING_DIRECTORY")) {
    std::error_code ignored;
    std::filesystem::current_path(shell_folder, ignored);
  }

  hone::Subcommand root = hone::DemoCommand();
  root.children = {
      hone::InitCommand(),      hone::TuneCommand(),  hone::ReportCommand(), hone::CheckCommand(),
      hone::CalibrateCommand(), hone::SpaceCommand(), hone::ReplayCommand(), hone::DevicesCommand(),
      hone::ProblemsCommand(),  hone::CacheCommand(), hone::ExportCommand(),
  };
  return hone::RunCommandLine(root, argc, argv);
}
