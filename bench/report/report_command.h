#ifndef HONE_BENCH_REPORT_REPORT_COMMAND_H_
#define HONE_BENCH_REPORT_REPORT_COMMAND_H_

#include "hone/bench/commands/command.h"

namespace hone {

Subcommand ReportCommand();

}  // namespace hone

#endif  // HONE_BENCH_REPORT_REPORT_COMMAND_H_
