// Finds the best K of each vector, or of one slice of each vector, with one team. Nearly every
// element fails one comparison with a bar that rises as the team goes.

#include "topk_list.inc"

SETTING(6, PACK)
SETTING(7, UNROLL)

CONSTANT(ROUND, UNROLL * PACK);  // At most 32, since each has a bit in a mask.
// A team's lanes form K squads, and each squad posts its record on the board. K elements reach the
// least of the records, so it is a bar too, and a much higher one than a single list gives.
CONSTANT(SQUADS, TEAM > 1 && TEAM >= K ? K : 0);

BEGIN_KERNEL(topk, LISTS_SIZE)
  const int lane = OWN_LANE;
  const int slice = SPLIT == 1 ? 0 : GROUP_ID(2);
  const int team = GROUP_NUMBER * TEAMS + OWN_TEAM;
  const int own_extent = team < outer * inner ? extent : 0;
  const int stride = CONTIGUOUS == 1 ? 1 : inner;
  const int start = own_extent > 0 ? START_OF(team) : 0;
  // Packs are aligned, so the first and the last may reach beyond the vector.
  const int skew = start & (PACK - 1);
  const int steps = (skew + own_extent + PACK - 1) / PACK;

  int2 list[K];
  EACH(i, K) list[i] = NOTHING;
  int record = LOWEST;
  if (SQUADS > 0) {
    board[LOCAL_ID(0)] = LOWEST;
    BARRIER();
  }

  ROLLED for (int first = slice * (TEAM * UNROLL) + lane; first < steps;
              first += SPLIT * TEAM * UNROLL) {
    int keys[ROUND];
    uint loaded = 0u;
    uint hopeful = 0u;  // From the highest bit down.
    EACH(i, ROUND) keys[i] = NEUTRAL;
    EACH(i, UNROLL) {
      const int at = first + i * TEAM;
      const uint pack_bits = (PACK == 1 ? 0x80000000u : 0xf0000000u) >> (i * PACK);
      if (at * PACK >= skew && (at + 1) * PACK - skew <= own_extent) {
        LOAD_PACK(keys, i * PACK, start / PACK + at * stride)
        loaded |= pack_bits;
      } else if (at < steps) {
        hopeful |= pack_bits;
      }
    }
    int best = LOWEST;
    EACH(i, ROUND) {
      keys[i] = KeyOf(keys[i]);
      best = max(best, keys[i]);
    }

    // A thread's indices only rise, so a tie with the end of a full list loses.
    int bar = list[K - 1].y == HIGHEST ? LOWEST : min(list[K - 1].x, HIGHEST - 1) + 1;
    if (SQUADS > 0) {
      if (best > record) ATOMIC_MAX(board[OWN_TEAM * TEAM_STRIDE + lane % K * LANE_STRIDE], best);
      record = max(record, best);
      int least = HIGHEST;
      EACH(i, SQUADS) least = min(least, board[OWN_TEAM * TEAM_STRIDE + i * LANE_STRIDE]);
      bar = max(bar, least);
    }
    if (best >= bar) {
      uint passed = 0u;
      EACH(i, ROUND) passed |= keys[i] >= bar ? 0x80000000u >> i : 0u;
      hopeful |= passed & loaded;
    }

    // Reading the few hopefuls again, from the cache, lets the threads of a subgroup insert theirs
    // together, wherever in the round each one lay.
    ROLLED while (hopeful != 0u) {
      const int i = 31 - HIGHEST_BIT(hopeful);
      hopeful ^= 0x80000000u >> i;
      const int index = (first + i / PACK * TEAM) * PACK + i % PACK - skew;
      if (index >= 0 && index < own_extent) {
        const int2 entry = Lift(LOAD_ONE(start + index * stride), index);
        INSERT(entry)
      }
    }
  }

  if (SQUADS > 0) BARRIER();
  MERGE_LISTS()
  if (SPLIT == 1) { EACH_MERGED(STORE_ENTRY()) }
  if (SPLIT > 1) { EACH_MERGED(partials[(number * SPLIT + slice) * K + place] = entry;) }
END_KERNEL
