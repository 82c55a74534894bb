#ifndef HONE_BENCH_CLUSTER_MPI_WORLD_H_
#define HONE_BENCH_CLUSTER_MPI_WORLD_H_

#include <functional>
#include <vector>

#include "hone/tuner/cluster/device_server.h"
#include "hone/tuner/cluster/link.h"

namespace hone {

using ServeFunction = std::function<void(Link&, const ServerOptions&)>;

// Starts and ends MPI. Rank 0 calls `coordinate` with a link to each other rank, and returns its
// exit status. The others call `serve`, which must return when it is told to quit.
int RunOnRanks(const std::function<int(const std::vector<Link*>&)>& coordinate,
               const ServeFunction& serve);

}  // namespace hone

#endif  // HONE_BENCH_CLUSTER_MPI_WORLD_H_
