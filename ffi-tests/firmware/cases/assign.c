/* Finds the cheapest assignment. */
#include "tracks.h"

WORKSPACE(CUTPLANE_ASSIGN_BYTES(TRACKS, DETECTIONS, real));
static int32_t assignment[TRACKS];

void run(void) {
    const TYPED(assign_problem) problem = frame();
    SOLVE(TYPED(assign_solve)(&problem, ALL(assignment), NULL, 0, MEMORY, &report, &error));
    /* With vectors the search takes other steps, so the counts differ. */
    CHECK(report.status == CUTPLANE_OPTIMAL);
    RECORD(report.objective);
    RECORD(report.bound);
    RECORD(assignment);
}
