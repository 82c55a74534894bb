// A histogram whose bins are spread over the shared memory of a cluster's blocks.

#include <cooperative_groups.h>

constexpr int kOwnBins = 1024 / CLUSTER;

__global__ void histogram(int n, const unsigned* keys, unsigned* counts) {
  __shared__ unsigned bins[kOwnBins];
  const auto cluster = cooperative_groups::this_cluster();
  for (int bin = threadIdx.x; bin < kOwnBins; bin += blockDim.x) bins[bin] = 0;
  cluster.sync();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const unsigned bin = keys[i] % 1024;
    atomicAdd(cluster.map_shared_rank(&bins[bin % kOwnBins], bin / kOwnBins), 1u);
  }
  cluster.sync();
  for (int bin = threadIdx.x; bin < kOwnBins; bin += blockDim.x) {
    atomicAdd(&counts[cluster.block_rank() * kOwnBins + bin], bins[bin]);
  }
}
