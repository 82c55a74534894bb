// One workgroup's block of C = A B, over one slice of k.

const int thread = LOCAL_ID(0);
// Workgroups run down a band of blocks before they move right, so that those that run together
// share operands in the cache.
const int block_row = (GROUP_ID(1) * BAND + GROUP_ID(0) % BAND) * BLOCK_M;
const int block_quad = GROUP_ID(0) / BAND * B_LINE;
// The last band may reach past the last row.
if (BAND > 1 && block_row >= m) return;

// A thread's quads are interleaved with those of its warp, whose reads are then contiguous.
// In a zigzag, each two neighbours read one quad of B, and each two next neighbours one of A.
const int warp = thread / WARP;
const int lane = thread % WARP;
const int lane_m = ZIGZAG == 1 ? lane / (2 * LANES_N) * 2 + lane % 2 : lane / LANES_N;
const int lane_n = (ZIGZAG == 1 ? lane / 2 : lane) % LANES_N;
const int own_quad_m = warp / WARPS_N * (LANES_M * QUADS_M) + lane_m;
const int own_quad_n = warp % WARPS_N * (LANES_N * QUADS_N) + lane_n;

const int slice = SPLIT_K == 1 ? 0 : GROUP_ID(2);
const int tiles = (k + DEPTH - 1) / DEPTH;
const int tiles_per_slice = (tiles + SPLIT_K - 1) / SPLIT_K;
const int first_tile = slice * tiles_per_slice;
const int end_tile = min(first_tile + tiles_per_slice, tiles);

float4 sums[SUMS];
EACH(i, SUMS) sums[i] = ZERO4;

if (READER == DIRECT) {
  ROLLED for (int tile = first_tile; tile < end_tile; ++tile) {
    EACH(part, DEPTH / 4) {
      const int k_quad = tile * (DEPTH / 4) + part;
      float4 b_read[THREAD_N];
      EACH(i, THREAD_N) {
        LOAD_B(b_read[i], 4 * k_quad + i % 4, block_quad + own_quad_n + i / 4 * LANES_N)
      }
      EACH(i, THREAD_M) {
        float4 a_read;
        LOAD_A(a_read, ROW_OF(i), k_quad)
        EACH(j, QUADS_N) {
          sums[i * QUADS_N + j] += a_read.x * b_read[4 * j + 0];
          sums[i * QUADS_N + j] += a_read.y * b_read[4 * j + 1];
          sums[i * QUADS_N + j] += a_read.z * b_read[4 * j + 2];
          sums[i * QUADS_N + j] += a_read.w * b_read[4 * j + 3];
        }
      }
    }
  }
} else {
  // Where this thread's first fetch lies in each tile, and where it goes in shared memory.
  const int a_row = thread / LOADERS_A;
  const int a_quad = thread % LOADERS_A;
  const int a_stage = a_quad * (4 * A_LINE + A_GAP) + a_row / 4;
  const int b_row = thread / LOADERS_B;
  const int b_quad = thread % LOADERS_B;
  const int b_stage = b_row * B_LINE + b_quad;
  float4 a_fetched[A_FETCHES];
  float4 b_fetched[B_FETCHES];
  // With PREFETCH, each step multiplies what the step before it read. That hides the wait for
  // shared memory, even just after a barrier.
  float4 a_held[QUADS_M];
  float4 b_held[QUADS_N];
  EACH(i, QUADS_M) a_held[i] = ZERO4;
  EACH(j, QUADS_N) b_held[j] = ZERO4;

  if (first_tile < end_tile) { FETCH(first_tile) }
  ROLLED for (int tile = first_tile; tile < end_tile; ++tile) {
    const int side = READER == DOUBLE_BUFFERED ? tile & 1 : 0;
    const int a_tile = side * A_TILE;
    const int b_tile = side * B_TILE;
    // With two sides, the last round's barrier has already seen every reader leave this one.
    if (READER == STAGED) BARRIER();
    EACH_A_FETCH(
        const int top = a_tile + a_stage + (quad * (4 * A_LINE + A_GAP) + row / 4);
        SHARED_FLOAT(a_tiles, top + 0 * A_LINE, a_row % 4) = a_fetched[slot].x;
        SHARED_FLOAT(a_tiles, top + 1 * A_LINE, a_row % 4) = a_fetched[slot].y;
        SHARED_FLOAT(a_tiles, top + 2 * A_LINE, a_row % 4) = a_fetched[slot].z;
        SHARED_FLOAT(a_tiles, top + 3 * A_LINE, a_row % 4) = a_fetched[slot].w;)
    EACH_B_FETCH(b_tiles[b_tile + b_stage + (row * B_LINE + quad)] = b_fetched[slot];)
    BARRIER();
    if (tile + 1 < end_tile) { FETCH(tile + 1) }

    // This bound is not a constant even where it could be. Given straight code, NVIDIA's compiler
    // delays the fetch to save registers, until its latency shows.
    const int lines = min(DEPTH, k - tile * DEPTH);
    ROLLED for (int part = 0; part * UNROLL < lines; ++part) {
      const int a_part = a_tile + part * (UNROLL * A_LINE + UNROLL / 4 * A_GAP) + own_quad_m;
      const int b_part = b_tile + part * (UNROLL * B_LINE) + own_quad_n;
      EACH(line, UNROLL) {
        float4 a_read[QUADS_M];
        float4 b_read[QUADS_N];
        EACH(i, QUADS_M) a_read[i] = a_tiles[a_part + (line * A_LINE + line / 4 * A_GAP + i * LANES_M)];
        EACH(j, QUADS_N) b_read[j] = b_tiles[b_part + (line * B_LINE + j * LANES_N)];
        if (PREFETCH == 1) {
          MULTIPLY(a_held, b_held)
          EACH(i, QUADS_M) a_held[i] = a_read[i];
          EACH(j, QUADS_N) b_held[j] = b_read[j];
        } else {
          MULTIPLY(a_read, b_read)
        }
      }
    }
  }
  if (PREFETCH == 1) { MULTIPLY(a_held, b_held) }
}

// For a second pass, `c` has a whole matrix for each slice.
const int rows_before = IN_PLACE == 1 ? 0 : slice * m;
EACH(i, THREAD_M) {
  const int row = ROW_OF(i);
  EACH(j, QUADS_N) {
    const int quad = block_quad + own_quad_n + j * LANES_N;
    const int left = RAGGED == 0 ? 4 : row < m ? n - 4 * quad : 0;
    const int first = (rows_before + row) * n + 4 * quad;
    const float4 sum = sums[i * QUADS_N + j];
    if (IN_PLACE == 1) {
      ROLLED for (int part = 0; part < min(left, 4); ++part) {
        const float value = part < 2 ? (part == 0 ? sum.x : sum.y) : (part == 2 ? sum.z : sum.w);
        ATOMIC_ADD(c_bits[first + part], value)
      }
    } else if (ALIGNED_N == 1) {
      if (left > 0) c_quads[(rows_before + row) * (n >> 2) + quad] = sum;
    } else {
      if (left > 0) c[first] = sum.x;
      if (left > 1) c[first + 1] = sum.y;
      if (left > 2) c[first + 2] = sum.z;
      if (left > 3) c[first + 3] = sum.w;
    }
  }
}
