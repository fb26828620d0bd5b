/* A frame of 16 tracks and 20 detections on a line, with gates that overlap. */
#include "case.h"

enum { TRACKS = 16, DETECTIONS = 20 };

static real costs[TRACKS * DETECTIONS];

static TYPED(assign_problem) frame(void) {
    static const real miss = 4, birth = 1;
    for (int detection = 0; detection < DETECTIONS; detection++) {
        const int place = (int)random_below(100 * TRACKS);
        for (int track = 0; track < TRACKS; track++) {
            const int squared = (place - 100 * track) * (place - 100 * track);
            costs[track * DETECTIONS + detection] = squared < 40000 ? (real)squared / 8192 : INFINITY;
        }
    }
    const TYPED(assign_problem) problem = {sizeof problem, TRACKS, DETECTIONS, ALL(costs), 0, NULL, NULL, {&miss, 1}, {&birth, 1}};
    return problem;
}
