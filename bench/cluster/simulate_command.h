#ifndef HONE_BENCH_CLUSTER_SIMULATE_COMMAND_H_
#define HONE_BENCH_CLUSTER_SIMULATE_COMMAND_H_

#include <vector>

#include "hone/bench/commands/command.h"
#include "hone/tuner/cluster/device_server.h"
#include "hone/tuner/cluster/link.h"

namespace hone {

// Times a search on servers that sleep through a recording. The links must outlive it.
Subcommand SimulateCommand(const std::vector<Link*>& links);

// For the other ranks: ServeDevice, unless rank 0 starts by sending a recording to simulate.
void ServeDeviceOrSimulation(Link& link, const ServerOptions& options);

}  // namespace hone

#endif  // HONE_BENCH_CLUSTER_SIMULATE_COMMAND_H_
