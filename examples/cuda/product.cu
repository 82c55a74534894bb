// A product of square matrices on tensor cores, from half precision to bfloat16.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

// A warp computes a row of TILES tiles of 16 by 16.
__global__ void product(int n, const half* a, const half* b, __nv_bfloat16* c) {
  __shared__ alignas(32) float results[WARPS][16 * 16];
  const int top = (blockIdx.y * WARPS + threadIdx.y) * 16;
  const int left = blockIdx.x * TILES * 16;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[TILES];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0.0f);
  for (int k = 0; k < n; k += 16) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> rows;
    wmma::load_matrix_sync(rows, a + top * n + k, n);
    for (int tile = 0; tile < TILES; ++tile) {
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> columns;
      wmma::load_matrix_sync(columns, b + k * n + left + 16 * tile, n);
      wmma::mma_sync(sums[tile], rows, columns, sums[tile]);
    }
  }
  for (int tile = 0; tile < TILES; ++tile) {
    wmma::store_matrix_sync(results[threadIdx.y], sums[tile], 16, wmma::mem_row_major);
    __syncwarp();
    for (int i = threadIdx.x; i < 16 * 16; i += 32) {
      c[(top + i / 16) * n + left + 16 * tile + i % 16] = __float2bfloat16(results[threadIdx.y][i]);
    }
    __syncwarp();
  }
}
