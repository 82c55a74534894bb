#ifndef HONE_BENCH_COMMANDS_COMMANDS_H_
#define HONE_BENCH_COMMANDS_COMMANDS_H_

#include <functional>

#include "hone/bench/commands/command.h"
#include "hone/tuner/cluster/cluster.h"

namespace hone {

using Tuner = std::function<decltype(AutotuneOnDevices)>;

// What plain `bench` does.
Subcommand DemoCommand();
Subcommand TuneCommand(Tuner tuner = AutotuneOnDevices);
Subcommand CalibrateCommand();
Subcommand DevicesCommand();
Subcommand ProblemsCommand();
Subcommand SpaceCommand();
Subcommand ReplayCommand();
Subcommand InitCommand();
Subcommand CheckCommand();

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_COMMANDS_H_
