#ifndef HONE_BENCH_CLUSTER_SIMULATE_COMMAND_H_
#define HONE_BENCH_CLUSTER_SIMULATE_COMMAND_H_

#include <vector>

#include "hone/bench/commands/command.h"
#include "hone/tuner/cluster/link.h"

namespace hone {

// Times a search on servers that sleep through a recording. The links must outlive it.
Subcommand SimulateCommand(const std::vector<Link*>& links);

}  // namespace hone

#endif  // HONE_BENCH_CLUSTER_SIMULATE_COMMAND_H_
