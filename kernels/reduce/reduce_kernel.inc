// Reduces each vector, or one slice of each vector, with one team.

#if IN_SUBGROUP && defined(VULKAN)
#extension GL_KHR_shader_subgroup_shuffle : require
#endif
#include "reduce_arguments.inc"
#include "reduce_operations.inc"
#include "reduce_team.inc"
#include "reduce_meet.inc"

SETTING(5, PACK)
SETTING(6, UNROLL)

// Across a strided axis, a pack holds one element of each of several vectors.
CONSTANT(RESULTS, CONTIGUOUS == 1 ? 1 : PACK);
CONSTANT(ROUND, UNROLL * PACK);
CONSTANT(BOARD_SIZE, TEAM == 1 ? 1 : 2 * RESULTS * THREADS);

BEGIN_KERNEL(reduce, BOARD_SIZE)
  const int lane = OWN_LANE;
  const int slice = SPLIT == 1 ? 0 : GROUP_ID(2);
  const int vectors = outer * inner;
  const int first_vector = (GROUP_NUMBER * TEAMS + OWN_TEAM) * RESULTS;
  const int own_extent = first_vector < vectors ? extent : 0;
  int starts[RESULTS];
  EACH(i, RESULTS) starts[i] = START_OF(min(first_vector + i, vectors - 1));

  // A team takes `steps` packs. A contiguous vector may have a few elements before the first
  // aligned pack, and after the last.
  const int head = CONTIGUOUS == 1 ? min(-starts[0] & (PACK - 1), own_extent) : 0;
  const int first_pack = (starts[0] + head) / PACK;
  const int pack_stride = CONTIGUOUS == 1 ? 1 : inner / PACK;
  const int steps = CONTIGUOUS == 1 ? (own_extent - head) / PACK : own_extent;

  int2 results[RESULTS];
  EACH(i, RESULTS) results[i] = NOTHING;

  ROLLED for (int first = slice * (TEAM * UNROLL) + lane; first < steps;
              first += SPLIT * TEAM * UNROLL) {
    // All of a round's loads are on their way before the first is needed.
    int bits[ROUND];
    EACH(i, ROUND) bits[i] = NEUTRAL;
    if (inner % RESULTS == 0) {
      EACH(i, UNROLL) {
        const int at = first + i * TEAM;
        if (at < steps) { LOAD_PACK(bits, i * PACK, first_pack + at * pack_stride) }
      }
    } else {
      EACH(i, ROUND) {
        const int at = first + i / PACK * TEAM;
        if (at < steps) bits[i] = LOAD_ONE(starts[i % RESULTS] + at * inner);
      }
    }
    EACH(i, ROUND) {
      const int at = first + i / PACK * TEAM;
      const int index = CONTIGUOUS == 1 ? head + at * PACK + i % PACK : at;
      results[i % RESULTS] = Append(results[i % RESULTS], Lift(bits[i], index));
    }
  }
  if (CONTIGUOUS == 1 && PACK > 1 && slice == 0) {
    ROLLED for (int loose = lane; loose < own_extent - steps * PACK; loose += TEAM) {
      const int index = loose < head ? loose : loose + steps * PACK;
      results[0] = Combine(results[0], Lift(LOAD_ONE(starts[0] + index), index));
    }
  }

  if (TEAM > 1) { MEET(results, RESULTS) }
  EACH(i, RESULTS) {
    const int vector_number = first_vector + i;
    if (lane == 0 && vector_number < vectors) {
      if (SPLIT == 1) STORE_RESULT(vector_number, results[i])
      if (SPLIT > 1) partials[vector_number * SPLIT + slice] = results[i];
    }
  }
END_KERNEL
