// A team is the TEAM threads of a workgroup that share a vector, and a lane is one of them.
// Neighbouring threads read neighbouring elements: along a contiguous axis they are lanes of one
// team, and across any other they are the same lane of neighbouring teams.

SETTING(2, TEAM)
SETTING(3, CONTIGUOUS)
SETTING(4, SPLIT)

CONSTANT(TEAMS, THREADS / TEAM);
CONSTANT(LANE_STRIDE, CONTIGUOUS == 1 ? 1 : TEAMS);
CONSTANT(TEAM_STRIDE, CONTIGUOUS == 1 ? TEAM : 1);

#define OWN_LANE (LOCAL_ID(0) / LANE_STRIDE % TEAM)
#define OWN_TEAM (LOCAL_ID(0) / TEAM_STRIDE % TEAMS)

// Where a vector's first element lies.
#define START_OF(number) \
  (CONTIGUOUS == 1 ? (number) * extent : (number) / inner * extent * inner + (number) % inner)
