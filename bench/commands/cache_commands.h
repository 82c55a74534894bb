#ifndef HONE_BENCH_COMMANDS_CACHE_COMMANDS_H_
#define HONE_BENCH_COMMANDS_CACHE_COMMANDS_H_

#include "hone/bench/commands/command.h"

namespace hone {

Subcommand CacheCommand();
Subcommand ExportCommand();

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_CACHE_COMMANDS_H_
