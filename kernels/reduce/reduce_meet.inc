// How a team combines the `count` partial results that each of its threads has, into lane 0's.

#define MEET_ON_BOARD(results, count)                                          \
  ROLLED for (int reach = TEAM / 2; reach > 0; reach /= 2) {                   \
    if (OWN_LANE >= reach && OWN_LANE < 2 * reach) {                           \
      EACH(i, count) {                                                         \
        board[2 * i * THREADS + LOCAL_ID(0)] = results[i].x;                   \
        board[(2 * i + 1) * THREADS + LOCAL_ID(0)] = results[i].y;             \
      }                                                                        \
    }                                                                          \
    BARRIER();                                                                 \
    if (OWN_LANE < reach) {                                                    \
      EACH(i, count) {                                                         \
        const int at = 2 * i * THREADS + LOCAL_ID(0) + reach * LANE_STRIDE;    \
        results[i] = Combine(results[i], INT2(board[at], board[at + THREADS])); \
      }                                                                        \
    }                                                                          \
  }

#if IN_SUBGROUP && defined(VULKAN)
#define SHUFFLE(value, mask) subgroupShuffleXor(value, uint(mask))
#elif IN_SUBGROUP && defined(__NV_CL_C_VERSION)
// NVIDIA's OpenCL has no subgroup extension, but takes PTX.
FUNCTION int ShuffleInWarp(int value, int mask) {
  int other;
  __asm__ __volatile__("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;"
                       : "=r"(other) : "r"(value), "r"(mask));
  return other;
}
#define SHUFFLE(value, mask) ShuffleInWarp(value, mask)
#endif

#ifdef SHUFFLE
#define MEET(results, count)                                                         \
  UNROLLED for (int reach = TEAM / 2; reach > 0; reach /= 2) EACH(i, count) {        \
    const int mask = reach * LANE_STRIDE;                                            \
    const int2 other = INT2(SHUFFLE(results[i].x, mask), SHUFFLE(results[i].y, mask)); \
    results[i] = Combine(results[i], other);                                         \
  }
#else
#define MEET(results, count) MEET_ON_BOARD(results, count)
#endif
