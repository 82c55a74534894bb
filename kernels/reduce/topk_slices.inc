// The second launch of a split top-k: merges the lists of each vector's slices.

#include "topk_list.inc"

BEGIN_KERNEL(topk_slices, LISTS_SIZE)
  const int team = GROUP_NUMBER * TEAMS + OWN_TEAM;
  int2 list[K];
  EACH(i, K) list[i] = NOTHING;
  if (team < outer * inner) {
    EACH(i, K) list[i] = partials[(team * SPLIT + OWN_LANE) * K + i];
    ROLLED for (int slice = TEAM + OWN_LANE; slice < SPLIT; slice += TEAM) {
      ROLLED for (int place = 0; place < K; ++place) {
        const int2 entry = partials[(team * SPLIT + slice) * K + place];
        if (!Beats(entry, list[K - 1])) break;
        INSERT(entry)
      }
    }
  }
  MERGE_LISTS()
  EACH_MERGED(STORE_ENTRY())
END_KERNEL
