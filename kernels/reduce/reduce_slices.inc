// The second launch of a split reduction: combines each vector's slices.

#include "reduce_arguments.inc"
#include "reduce_operations.inc"
#include "reduce_team.inc"
#include "reduce_meet.inc"

CONSTANT(BOARD_SIZE, 2 * THREADS);

BEGIN_KERNEL(reduce_slices, BOARD_SIZE)
  const int vector_number = GROUP_NUMBER * TEAMS + OWN_TEAM;
  const bool employed = vector_number < outer * inner;
  int2 results[1];
  results[0] = NOTHING;
  if (employed) {
    EACH(i, SPLIT / TEAM) {
      results[0] = Combine(results[0], partials[vector_number * SPLIT + i * TEAM + OWN_LANE]);
    }
  }
  if (TEAM > 1) { MEET(results, 1) }
  if (employed && OWN_LANE == 0) STORE_RESULT(vector_number, results[0])
END_KERNEL
