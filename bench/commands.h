#ifndef HONE_BENCH_COMMANDS_H_
#define HONE_BENCH_COMMANDS_H_

#include "hone/bench/command.h"

namespace hone {

// What plain `bench` does.
Subcommand DemoCommand();
Subcommand TuneCommand();
Subcommand CalibrateCommand();
Subcommand DevicesCommand();
Subcommand ProblemsCommand();
Subcommand SpaceCommand();
Subcommand ReplayCommand();
Subcommand InitCommand();
Subcommand CheckCommand();

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_H_
