// A transpose whose tiles arrive through Hopper's tensor memory accelerator.

#include <cuda.h>
#include <stdint.h>

extern "C" __global__ void transpose(int rows, int columns, const __grid_constant__ CUtensorMap from,
                                     float* to) {
  __shared__ alignas(128) float tile[TILE_Y][TILE_X];
  __shared__ uint64_t arrival;
  const uint32_t barrier = __cvta_generic_to_shared(&arrival);
  const int left = blockIdx.x * TILE_X;
  const int top = blockIdx.y * TILE_Y;
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
                 "r"(uint32_t{sizeof(tile)})
                 : "memory");
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3}], [%4];" ::"r"(uint32_t(__cvta_generic_to_shared(tile))),
        "l"(&from), "r"(left), "r"(top), "r"(barrier)
        : "memory");
  }
  __syncthreads();
  // The wait is bounded, so that a box of another size gives wrong outputs and no hang.
  uint32_t arrived = 0;
  for (const long long start = clock64(); !arrived && clock64() - start < 10000000;) {
    asm volatile(
        "{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
        : "=r"(arrived)
        : "r"(barrier)
        : "memory");
  }
  for (int i = threadIdx.x; i < TILE_X * TILE_Y; i += blockDim.x) {
    const int x = i / TILE_Y;
    const int y = i % TILE_Y;
    if (left + x < columns && top + y < rows) to[(left + x) * rows + top + y] = tile[y][x];
  }
}
