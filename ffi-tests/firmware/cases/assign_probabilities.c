/* Finds the probability of each pair, by belief propagation in clusters of over six tracks. */
#include "tracks.h"

enum { EXACT = 6 };

WORKSPACE(CUTPLANE_ASSIGN_PROBABILITIES_BYTES(TRACKS, DETECTIONS, 4 * DETECTIONS, EXACT, real));
static real pairs[TRACKS * DETECTIONS], unpaired[TRACKS + DETECTIONS];
static uint8_t exact[TRACKS];

void run(void) {
    const TYPED(assign_problem) problem = frame();
    cutplane_assign_options options = CUTPLANE_ASSIGN_OPTIONS_INIT;
    cutplane_assign_outcome outcome = CUTPLANE_ASSIGN_OUTCOME_INIT;
    options.exact = EXACT;
    SOLVE(TYPED(assign_probabilities)(&problem, ALL(pairs), ALL(unpaired), ALL(exact), &options, MEMORY, &outcome, &error));
    CHECK(outcome.status == CUTPLANE_CONVERGED);
    RECORD_NEAR(unpaired, 1e-4);
    RECORD(exact);
}
