/* Finds the ten cheapest assignments. */
#include "tracks.h"

enum { K = 10 };

WORKSPACE(CUTPLANE_ASSIGN_BEST_BYTES(TRACKS, DETECTIONS, K, real));
static int32_t assignments[K * TRACKS];
static double objectives[K];

void run(void) {
    const TYPED(assign_problem) problem = frame();
    size_t found;
    SOLVE(TYPED(assign_best)(&problem, ALL(assignments), ALL(objectives), MEMORY, &found, &error));
    CHECK(found == K);
    RECORD(objectives);
}
