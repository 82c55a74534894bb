// The sizes that follow from gemm's parameters, and the steps that its body takes more than once.
// A quad is four neighbouring floats, which move in one 128-bit access.

CONSTANT(DIRECT, 0);
CONSTANT(STAGED, 1);
CONSTANT(DOUBLE_BUFFERED, 2);

CONSTANT(THREADS, (BLOCK_M / THREAD_M) * (BLOCK_N / THREAD_N));
CONSTANT(QUADS_M, THREAD_M / 4);
CONSTANT(QUADS_N, THREAD_N / 4);
CONSTANT(SUMS, THREAD_M * QUADS_N);

// 32 threads share a part of the block, on any device: nothing but speed depends on their being
// a real warp.
CONSTANT(WARP, 32);
CONSTANT(LANES_M, WARP / LANES_N);
CONSTANT(WARPS_N, BLOCK_N / THREAD_N / LANES_N);

// Each thread fetches some quads in some rows of each operand's tile.
CONSTANT(A_ROWS_AT_ONCE, THREADS / LOADERS_A);
CONSTANT(A_ROWS, (BLOCK_M + A_ROWS_AT_ONCE - 1) / A_ROWS_AT_ONCE);
CONSTANT(A_QUADS, DEPTH / 4 / LOADERS_A);
CONSTANT(A_FETCHES, A_ROWS * A_QUADS);
CONSTANT(B_ROWS_AT_ONCE, THREADS / LOADERS_B);
CONSTANT(B_ROWS, (DEPTH + B_ROWS_AT_ONCE - 1) / B_ROWS_AT_ONCE);
CONSTANT(B_QUADS, BLOCK_N / 4 / LOADERS_B);
CONSTANT(B_FETCHES, B_ROWS * B_QUADS);

// In shared memory both tiles have a line for each step of k, so A's is transposed. A gap after
// every four of its lines sends the loaders of one row to different banks.
CONSTANT(A_LINE, BLOCK_M / 4);
CONSTANT(A_GAP, 8 / LOADERS_A % 8);
CONSTANT(B_LINE, BLOCK_N / 4);
CONSTANT(A_TILE, DEPTH * A_LINE + DEPTH / 4 * A_GAP);
CONSTANT(B_TILE, DEPTH * B_LINE);
// The reader's number is also how many tiles it keeps.
CONSTANT(A_TILES_QUADS, READER == DIRECT ? 1 : READER * A_TILE);
CONSTANT(B_TILES_QUADS, READER == DIRECT ? 1 : READER * B_TILE);

// A quad of a matrix, with zeros beyond its edges. Whole blocks need no checks.
#define LOAD(to, floats, quads, row, rows, quad, columns, aligned)              \
  if (RAGGED == 0) {                                                            \
    to = quads[(row) * (columns >> 2) + (quad)];                                \
  } else {                                                                      \
    const int left = (row) < rows ? columns - 4 * (quad) : 0;                   \
    float4 loaded = ZERO4;                                                      \
    if (aligned == 1) {                                                         \
      if (left > 0) loaded = quads[(row) * (columns >> 2) + (quad)];            \
    } else if (left > 0) {                                                      \
      const int first = (row) * columns + 4 * (quad);                           \
      loaded.x = floats[first];                                                 \
      if (left > 1) loaded.y = floats[first + 1];                               \
      if (left > 2) loaded.z = floats[first + 2];                               \
      if (left > 3) loaded.w = floats[first + 3];                               \
    }                                                                           \
    to = loaded;                                                                \
  }
#define LOAD_A(to, row, quad) LOAD(to, a, a_quads, row, m, quad, k, ALIGNED_K)
#define LOAD_B(to, row, quad) LOAD(to, b, b_quads, row, k, quad, n, ALIGNED_N)

// Repeats `action` for each `slot` that this thread fetches into. `row` and `quad` count from its
// first fetch, so they are constants, which become part of an instruction's address.
#define EACH_FETCH(first_row, rows, rows_at_once, tile_rows, quads, loaders, action) \
  EACH(i, rows) {                                                               \
    const int row = i * rows_at_once;                                           \
    if (tile_rows % rows_at_once == 0 || first_row + row < tile_rows) {         \
      EACH(j, quads) {                                                          \
        const int quad = j * loaders;                                           \
        const int slot = i * quads + j;                                         \
        action                                                                  \
      }                                                                         \
    }                                                                           \
  }
#define EACH_A_FETCH(action) \
  EACH_FETCH(a_row, A_ROWS, A_ROWS_AT_ONCE, BLOCK_M, A_QUADS, LOADERS_A, action)
#define EACH_B_FETCH(action) \
  EACH_FETCH(b_row, B_ROWS, B_ROWS_AT_ONCE, DEPTH, B_QUADS, LOADERS_B, action)

// Starts a tile on its way from global memory into registers.
#define FETCH(tile)                                                                              \
  EACH_A_FETCH(                                                                                  \
      LOAD_A(a_fetched[slot], block_row + a_row + row, (tile) * (DEPTH / 4) + a_quad + quad))    \
  EACH_B_FETCH(LOAD_B(b_fetched[slot], (tile) * DEPTH + b_row + row, block_quad + b_quad + quad))

// Adds the outer product of a piece of A's column and a piece of B's row to the sums.
#define MULTIPLY_QUADS(a_piece, b_piece)                                        \
  EACH(i, QUADS_M) {                                                            \
    EACH(j, QUADS_N) {                                                          \
      sums[(4 * i + 0) * QUADS_N + j] += a_piece[i].x * b_piece[j];             \
      sums[(4 * i + 1) * QUADS_N + j] += a_piece[i].y * b_piece[j];             \
      sums[(4 * i + 2) * QUADS_N + j] += a_piece[i].z * b_piece[j];             \
      sums[(4 * i + 3) * QUADS_N + j] += a_piece[i].w * b_piece[j];             \
    }                                                                           \
  }

#ifdef VULKAN
// With 128 sums, NVIDIA's shader compiler makes code 8% faster of single floats in a serpentine
// order. That takes longer to compile, and gains little with fewer.
#define MULTIPLY(a_piece, b_piece)                                                          \
  if (THREAD_M * THREAD_N < 128) {                                                          \
    MULTIPLY_QUADS(a_piece, b_piece)                                                        \
  } else {                                                                                  \
    EACH(i, THREAD_M) {                                                                     \
      EACH(place, THREAD_N) {                                                               \
        const int j = i % 2 == 0 ? place : THREAD_N - 1 - place;                            \
        sums[i * QUADS_N + j / 4][j % 4] =                                                  \
            fma(a_piece[i / 4][i % 4], b_piece[j / 4][j % 4], sums[i * QUADS_N + j / 4][j % 4]); \
      }                                                                                     \
    }                                                                                       \
  }
#else
#define MULTIPLY MULTIPLY_QUADS
#endif

// The row of C that a thread's i-th row of sums belongs to.
#define ROW_OF(i) (block_row + 4 * (own_quad_m + (i) / 4 * LANES_M) + (i) % 4)
