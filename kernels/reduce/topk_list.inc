// Each thread keeps `list`, the best K that it has seen, in order and in registers.

#define OP op_max
#include "reduce_arguments.inc"
#include "reduce_operations.inc"
#include "reduce_team.inc"

SETTING(5, K)

// On the board, a line holds one place of every thread's list. Its odd length spreads a list over
// the banks.
CONSTANT(LINE, THREADS + 1);
CONSTANT(LISTS_SIZE, 2 * K * LINE);
#define LISTED(thread, place) INT2(board[(place) * LINE + (thread)], board[((place) + K) * LINE + (thread)])

#define INSERT(entry)                                                          \
  {                                                                            \
    bool moves = Beats(entry, list[K - 1]);                                    \
    EACH(i, K - 1) {                                                           \
      const bool next_moves = Beats(entry, list[K - 2 - i]);                   \
      list[K - 1 - i] = next_moves ? list[K - 2 - i] : moves ? entry : list[K - 1 - i]; \
      moves = next_moves;                                                      \
    }                                                                          \
    if (moves) list[0] = entry;                                                \
  }

// Merges a team's lists two by two, and leaves the result on the board as lane 0's.
#define MERGE_LISTS()                                                          \
  ROLLED for (int lists = TEAM; lists > 0; lists /= 2) {                       \
    if (OWN_LANE < lists) {                                                    \
      if (lists < TEAM) {                                                      \
        int taken = 0;                                                         \
        EACH(i, K) {                                                           \
          const int2 own = LISTED(LOCAL_ID(0), taken);                         \
          const int2 other = LISTED(LOCAL_ID(0) + lists * LANE_STRIDE, i - taken); \
          const bool keeps = Beats(own, other);                                \
          list[i] = keeps ? own : other;                                       \
          taken += keeps ? 1 : 0;                                              \
        }                                                                      \
      }                                                                        \
      EACH(i, K) {                                                             \
        board[i * LINE + LOCAL_ID(0)] = list[i].x;                             \
        board[(i + K) * LINE + LOCAL_ID(0)] = list[i].y;                       \
      }                                                                        \
    }                                                                          \
    BARRIER();                                                                 \
  }

// Has the whole workgroup run `action` on each `entry` of its teams' merged lists, in the order of
// the output, so that the writes coalesce.
#define EACH_MERGED(action)                                                    \
  ROLLED for (int item = LOCAL_ID(0); item < TEAMS * K; item += THREADS) {     \
    const int owner = CONTIGUOUS == 1 ? item / K : item % TEAMS;               \
    const int place = CONTIGUOUS == 1 ? item % K : item / TEAMS;               \
    const int number = GROUP_NUMBER * TEAMS + owner;                           \
    const int2 entry = LISTED(owner * TEAM_STRIDE, place);                     \
    if (number < outer * inner) { action }                                     \
  }

#define STORE_ENTRY()                                                                       \
  {                                                                                         \
    const int at = inner == 1 ? number * K + place                                          \
                              : (number / inner * K + place) * inner + number % inner;      \
    STORE_RESULT(at, entry)                                                                 \
  }
