#ifndef HONE_BENCH_CACHE_COMMANDS_H_
#define HONE_BENCH_CACHE_COMMANDS_H_

#include "hone/bench/command.h"

namespace hone {

Subcommand CacheCommand();
Subcommand ExportCommand();
Subcommand ReportCommand();

}  // namespace hone

#endif  // HONE_BENCH_CACHE_COMMANDS_H_
