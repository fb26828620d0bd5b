/* Tracks targets through clutter. In each frame, one call gives every track a detection or a miss, with no
 * detection used twice, and proves that no association is better. A detection that is left over is a birth: it
 * starts a track, which is confirmed once it has been seen a few times.
 *
 * Two more calls say how sure that is. The probabilities temper each track's correction, and the runner-up
 * shows the frames in which a tracker with several hypotheses would branch. */
#include <math.h>
#include <stdio.h>

#include "cutplane.h"

enum { FRAMES = 40, TARGETS = 6, CLUTTER = 2, MAX_DETECTIONS = TARGETS + CLUTTER, MAX_TRACKS = 24 };
enum { MAX_PAIRS = MAX_TRACKS * MAX_DETECTIONS, EXACT = 6, HITS_TO_CONFIRM = 4, MISSES_TO_DROP = 3 };

/* A cost is the negative logarithm of a likelihood, which for a pair is a squared distance. */
static const float GATE = 9, MISS_COST = 4, BIRTH_COST = 5;

typedef struct { float x, y; } point;
typedef struct { point place, speed; int hits, misses; } track;

static track tracks[MAX_TRACKS];
static point detections[MAX_DETECTIONS];
static uint32_t track_count, detection_count;

/* Scratch, which the three calls share. */
static union {
    uint8_t solve[CUTPLANE_ASSIGN_BYTES(MAX_TRACKS, MAX_DETECTIONS, float)];
    uint8_t best[CUTPLANE_ASSIGN_BEST_BYTES(MAX_TRACKS, MAX_DETECTIONS, 2, float)];
    uint8_t probabilities[CUTPLANE_ASSIGN_PROBABILITIES_BYTES(MAX_TRACKS, MAX_DETECTIONS, MAX_PAIRS, EXACT, float)];
} memory;
static float costs[MAX_TRACKS][MAX_DETECTIONS], misses[MAX_TRACKS], probabilities[MAX_TRACKS][MAX_DETECTIONS];
static int32_t taken[MAX_TRACKS];
static int close_calls;
static cutplane_report report = CUTPLANE_REPORT_INIT;
static cutplane_error error;

static float squared_distance(point a, point b) { return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y); }

/* Fills `taken` and `probabilities`. */
static int associate(void) {
    for (uint32_t t = 0; t < track_count; t++) {
        /* A new track yields to a confirmed one. */
        misses[t] = tracks[t].hits >= HITS_TO_CONFIRM ? MISS_COST : 0;
        for (uint32_t d = 0; d < detection_count; d++) {
            float distance = squared_distance(tracks[t].place, detections[d]);
            costs[t][d] = distance <= GATE ? distance : INFINITY;
        }
    }
    cutplane_assign_problem_f32 problem = CUTPLANE_ASSIGN_PROBLEM_INIT;
    problem.rows = track_count, problem.columns = detection_count;
    problem.costs = (const float *)costs, problem.costs_length = MAX_PAIRS, problem.row_stride = MAX_DETECTIONS;
    problem.misses = (cutplane_values_f32){misses, track_count};
    problem.births = (cutplane_values_f32){&BIRTH_COST, 1};
    if (cutplane_assign_solve_f32(&problem, taken, MAX_TRACKS, NULL, 0, &memory, sizeof memory, &report, &error)) return 1;

    int32_t ranked[2 * MAX_TRACKS];
    double objectives[2];
    size_t found;
    if (cutplane_assign_best_f32(&problem, ranked, 2 * MAX_TRACKS, objectives, 2, &memory, sizeof memory, &found, &error))
        return 1;
    close_calls += found == 2 && objectives[1] - objectives[0] < 1;

    cutplane_assign_options options = CUTPLANE_ASSIGN_OPTIONS_INIT;
    cutplane_assign_outcome outcome = CUTPLANE_ASSIGN_OUTCOME_INIT;
    options.exact = EXACT;
    return cutplane_assign_probabilities_f32(&problem, (float *)probabilities, MAX_PAIRS, NULL, 0, NULL, 0, &options, &memory,
                                             sizeof memory, &outcome, &error);
}

/* Corrects the tracks that were seen, drops lost ones, and starts one at each unused detection. */
static void update(void) {
    int is_used[MAX_DETECTIONS] = {0};
    uint32_t kept = 0;
    for (uint32_t t = 0; t < track_count; t++) {
        track next = tracks[t];
        if (taken[t] != CUTPLANE_MISS) {
            point step = {detections[taken[t]].x - next.place.x, detections[taken[t]].y - next.place.y};
            float gain = probabilities[t][taken[t]] * fmaxf(1.0f / (float)next.hits, 0.15f);
            next.place = (point){next.place.x + 0.7f * step.x, next.place.y + 0.7f * step.y};
            next.speed = (point){next.speed.x + gain * step.x, next.speed.y + gain * step.y};
            next.hits++, next.misses = 0, is_used[taken[t]] = 1;
        } else if (++next.misses >= (next.hits >= HITS_TO_CONFIRM ? MISSES_TO_DROP : 2)) {
            continue;
        }
        tracks[kept++] = next;
    }
    for (uint32_t d = 0; d < detection_count && kept < MAX_TRACKS; d++)
        if (!is_used[d]) tracks[kept++] = (track){detections[d], {0, 0}, 1, 0};
    track_count = kept;
}

static float uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (float)(state >> 8) / 16777216;
}

/* Three targets climb and three descend, so their paths cross. */
static point target_at(int target, int frame) {
    float climb = target % 2 ? -0.5f : 0.5f;
    return (point){(float)frame + 0.5f * (float)target, 5.0f * (float)target + climb * (float)(frame - 10)};
}

/* The last target appears late, and one detection in ten is lost. */
static void sense(int frame) {
    detection_count = 0;
    for (int target = 0; target < TARGETS - (frame < 15); target++) {
        point place = target_at(target, frame);
        place.x += 0.4f * (uniform() - 0.5f);
        place.y += 0.4f * (uniform() - 0.5f);
        if (uniform() > 0.1f) detections[detection_count++] = place;
    }
    for (int i = 0; i < CLUTTER; i++, detection_count++) {
        detections[detection_count].x = 60 * uniform() - 10;
        detections[detection_count].y = 60 * uniform() - 15;
    }
}

int main(void) {
    int proved = 0, confirmed = 0, followed = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        for (track *next = tracks; next < tracks + track_count; next++)
            next->place = (point){next->place.x + next->speed.x, next->place.y + next->speed.y};
        sense(frame);
        if (associate()) goto refused;
        proved += report.status == CUTPLANE_OPTIMAL;
        update();
    }

    for (uint32_t t = 0; t < track_count; t++) {
        if (tracks[t].hits < HITS_TO_CONFIRM) continue;
        printf("track at (%.1f, %.1f), seen in %d frames\n", tracks[t].place.x, tracks[t].place.y, tracks[t].hits);
        confirmed++;
        for (int target = 0; target < TARGETS; target++)
            followed += squared_distance(tracks[t].place, target_at(target, FRAMES - 1)) < 1;
    }
    printf("%d of %d targets followed; %d of %d frames proved, %d of them close, in %u bytes\n", followed, TARGETS, proved,
           FRAMES, close_calls, (unsigned)sizeof memory);
    return !(proved == FRAMES && followed == TARGETS && confirmed == TARGETS);

refused:
    fprintf(stderr, "cutplane: %s\n", error.message);
    return 1;
}
