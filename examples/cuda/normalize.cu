// Scales a vector to the length 1 in one cooperative launch, with CUB's sums.

#include <cooperative_groups.h>

#include <cub/block/block_reduce.cuh>

__global__ void normalize(int n, const float* x, float* y, float* partials) {
  using Reduce = cub::BlockReduce<float, THREADS>;
  __shared__ Reduce::TempStorage storage;
  __shared__ float scale;
  const auto grid = cooperative_groups::this_grid();
  float squares = 0.0f;
  for (int i = grid.thread_rank(); i < n; i += grid.size()) squares += x[i] * x[i];
  squares = Reduce(storage).Sum(squares);
  if (threadIdx.x == 0) partials[blockIdx.x] = squares;
  grid.sync();
  squares = 0.0f;
  for (int i = threadIdx.x; i < gridDim.x; i += THREADS) squares += partials[i];
  squares = Reduce(storage).Sum(squares);
  if (threadIdx.x == 0) scale = rsqrtf(squares);
  __syncthreads();
  for (int i = grid.thread_rank(); i < n; i += grid.size()) y[i] = scale * x[i];
}
