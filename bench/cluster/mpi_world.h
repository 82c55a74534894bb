#ifndef HONE_BENCH_CLUSTER_MPI_WORLD_H_
#define HONE_BENCH_CLUSTER_MPI_WORLD_H_

#include <functional>
#include <vector>

#include "hone/tuner/cluster/link.h"

namespace hone {

// Starts and ends MPI, and returns this rank's exit status. Rank 0 runs `coordinate`, with a link
// to each other rank. Those serve as servers until it returns.
int RunOnRanks(const std::function<int(const std::vector<Link*>&)>& coordinate);

}  // namespace hone

#endif  // HONE_BENCH_CLUSTER_MPI_WORLD_H_
