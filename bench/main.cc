#include "hone/bench/commands/cache_commands.h"
#include "hone/bench/commands/commands.h"
#include "hone/bench/commands/completions.h"
#include "hone/bench/report/report_command.h"
#include "hone/bench/start_up.h"

int main(int argc, char** argv) {
  hone::StartUp(argc, argv);
  hone::Subcommand root = hone::DemoCommand();
  root.children = {
      hone::InitCommand(),   hone::TuneCommand(),      hone::ReportCommand(),
      hone::CheckCommand(),  hone::CalibrateCommand(), hone::SpaceCommand(),
      hone::ReplayCommand(), hone::DevicesCommand(),   hone::ProblemsCommand(),
      hone::CacheCommand(),  hone::ExportCommand(),    hone::CompletionsCommand(root),
  };
  return hone::RunCommandLine(root, argc, argv);
}
