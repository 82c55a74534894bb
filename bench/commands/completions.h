#ifndef HONE_BENCH_COMMANDS_COMPLETIONS_H_
#define HONE_BENCH_COMMANDS_COMPLETIONS_H_

#include "hone/bench/commands/command.h"

namespace hone {

// Prints a shell's completions for `root`, which must outlive it.
Subcommand CompletionsCommand(const Subcommand& root);

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_COMPLETIONS_H_
