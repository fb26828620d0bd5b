/* Matches noisy position fixes to streets as they come (Newson and Krumm, "Hidden Markov map matching through
 * noise and sparseness", 2009). A fix's labels are the streets near it, so they and the transitions change at
 * each step. The vehicle is once carried across town, which breaks the chain, and the matcher starts again. */
#include <math.h>
#include <stdio.h>

#include "cutplane.h"

enum { SIDE = 12, JUNCTIONS = SIDE * SIDE, CANDIDATES = 12, LAG = 8, FIXES = 600, CARRIED_AT = 400 };
/* In metres: a block, the drive between fixes, their noise, the search radius, a usual detour and the longest. */
static const float BLOCK = 80, STRIDE = 20, NOISE = 12, RADIUS = 60, DETOUR = 8, MAX_DETOUR = 200;

typedef struct {
    float x, y;
} Point;

/* A place on the street from one junction to a higher one. */
typedef struct {
    int ends[2];
    float along;
} Place;

typedef struct {
    Point point;
    Place truth, candidates[CANDIDATES];
    size_t count;
} Fix;

static float routes[JUNCTIONS][JUNCTIONS];
/* The fixes that wait for their labels. */
static Fix fixes[LAG + 1];
static uint8_t memory[CUTPLANE_CHAIN_STREAM_BYTES(CANDIDATES, LAG, float)];

static float uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (float)(state >> 8) / (1 << 24);
}

static float noise(void) { return NOISE * sqrtf(-2 * logf(1 - uniform())) * cosf(6.2831853f * uniform()); }
static float distance(Point a, Point b) { return hypotf(a.x - b.x, a.y - b.y); }
static int same_street(Place a, Place b) { return a.ends[0] == b.ends[0] && a.ends[1] == b.ends[1]; }
static int runs_east(Place place) { return place.ends[1] == place.ends[0] + 1; }

static Point locate(Place place) {
    Point point = {BLOCK * (float)(place.ends[0] % SIDE), BLOCK * (float)(place.ends[0] / SIDE)};
    *(runs_east(place) ? &point.x : &point.y) += place.along;
    return point;
}

/* A grid with some of its east-west streets missing, and the shortest routes between its junctions. */
static void build_town(void) {
    for (int a = 0; a < JUNCTIONS; a++)
        for (int b = a; b < JUNCTIONS; b++) {
            const int has_street = b == a + SIDE || (b == a + 1 && b % SIDE && uniform() < 0.7f);
            routes[a][b] = routes[b][a] = a == b ? 0 : has_street ? BLOCK : INFINITY;
        }
    for (int via = 0; via < JUNCTIONS; via++)
        for (int a = 0; a < JUNCTIONS; a++)
            for (int b = 0; b < JUNCTIONS; b++) routes[a][b] = fminf(routes[a][b], routes[a][via] + routes[via][b]);
}

static float route(Place a, Place b) {
    float least = same_street(a, b) ? fabsf(a.along - b.along) : INFINITY;
    for (int out = 0; out < 2; out++)
        for (int in = 0; in < 2; in++) {
            const float ends = (out ? BLOCK - a.along : a.along) + (in ? BLOCK - b.along : b.along);
            least = fminf(least, ends + routes[a.ends[out]][b.ends[in]]);
        }
    return least;
}

/* Moves the vehicle on. At a junction it takes any street, but seldom the one that it came by. */
static Place drive(int is_carried) {
    static int from = 0, to = SIDE;
    static float driven = -10;
    if (is_carried) from = (from + JUNCTIONS / 2) % (JUNCTIONS - SIDE), to = from + SIDE;
    if ((driven += STRIDE) > BLOCK) {
        int next;
        do next = (int)(uniform() * JUNCTIONS);
        while (routes[to][next] != BLOCK || (next == from && uniform() > 0.01f));
        from = to, to = next, driven -= BLOCK;
    }
    return from < to ? (Place){{from, to}, driven} : (Place){{to, from}, BLOCK - driven};
}

/* Lists the nearest place on each street within the radius. A real matcher asks a spatial index. */
static void find_candidates(Fix *fix, float *costs) {
    fix->count = 0;
    for (int street = 0; street < 2 * JUNCTIONS && fix->count < CANDIDATES; street++) {
        Place place = {{street / 2, street / 2 + (street % 2 ? SIDE : 1)}, 0};
        if (place.ends[1] >= JUNCTIONS || routes[place.ends[0]][place.ends[1]] != BLOCK) continue;
        const Point corner = locate(place);
        place.along = fminf(BLOCK, fmaxf(0, runs_east(place) ? fix->point.x - corner.x : fix->point.y - corner.y));
        const float off = distance(locate(place), fix->point);
        if (off > RADIUS) continue;
        costs[fix->count] = off * off / (2 * NOISE * NOISE);
        fix->candidates[fix->count++] = place;
    }
}

/* A route should be about as long as the odometer says. */
static size_t find_transitions(const Fix *earlier, const Fix *later, float *table) {
    for (size_t a = 0; a < earlier->count; a++)
        for (size_t b = 0; b < later->count; b++) {
            const float length = route(earlier->candidates[a], later->candidates[b]);
            table[a * later->count + b] = length > STRIDE + MAX_DETOUR ? INFINITY : fabsf(length - STRIDE) / DETOUR;
        }
    return earlier->count * later->count;
}

/* A route through one place for each fix. */
typedef struct {
    Place last;
    int fixes, right;
    float length;
} Trace;

static Trace matched, nearest;

static void extend(Trace *trace, int label) {
    const Fix *fix = &fixes[trace->fixes % (LAG + 1)];
    const Place place = fix->candidates[label];
    if (trace->fixes && trace->fixes != CARRIED_AT) trace->length += route(trace->last, place);
    trace->last = place, trace->fixes++, trace->right += same_street(place, fix->truth);
}

static int32_t flush(cutplane_chain_stream_f32 *stream, cutplane_error *error) {
    uint16_t labels[LAG];
    size_t count;
    if (cutplane_chain_stream_flush_f32(stream, labels, LAG, &count, error)) return error->code;
    for (size_t index = 0; index < count; index++) extend(&matched, labels[index]);
    return CUTPLANE_OK;
}

static int refused(const cutplane_error *error) {
    fprintf(stderr, "%s\n", error->message);
    return 1;
}

int main(void) {
    cutplane_chain_spec_f32 spec = CUTPLANE_CHAIN_SPEC_INIT;
    cutplane_chain_stream_f32 *stream;
    cutplane_error error;
    spec.labels = CANDIDATES;
    spec.per_step = 1;
    if (cutplane_chain_stream_init_f32(&stream, &spec, LAG, memory, sizeof memory, &error)) return refused(&error);

    int breaks = 0;
    build_town();
    for (int time = 0; time < FIXES; time++) {
        Fix *fix = &fixes[time % (LAG + 1)];
        float costs[CANDIDATES], table[CANDIDATES * CANDIDATES];
        fix->truth = drive(time == CARRIED_AT);
        fix->point = locate(fix->truth);
        fix->point.x += noise(), fix->point.y += noise();
        find_candidates(fix, costs);
        const size_t entries = find_transitions(&fixes[(time + LAG) % (LAG + 1)], fix, table);

        int32_t label;
        if (cutplane_chain_stream_push_step_f32(stream, costs, fix->count, table, entries, NULL, &label, &error)) {
            if (error.code != CUTPLANE_ERROR_ARGUMENT || error.index != CUTPLANE_NO_INDEX) return refused(&error);
            /* No input is at fault, so no route reaches this fix. End the trip, and start another with it. */
            printf("the chain broke at fix %d\n", time), breaks++;
            if (flush(stream, &error) ||
                cutplane_chain_stream_push_step_f32(stream, costs, fix->count, NULL, 0, NULL, &label, &error))
                return refused(&error);
        }
        if (label != CUTPLANE_NO_LABEL_YET) extend(&matched, label);

        int closest = 0;
        for (int index = 1; index < (int)fix->count; index++) closest = costs[index] < costs[closest] ? index : closest;
        extend(&nearest, closest);
    }
    if (flush(stream, &error)) return refused(&error);
    printf("driven          %.1f km, with %d fixes\n", STRIDE * (FIXES - 2) / 1000, FIXES);
    printf("matched         %.1f km, with %d on the right street\n", matched.length / 1000, matched.right);
    printf("nearest street  %.1f km, with %d\n", nearest.length / 1000, nearest.right);
    return !(matched.fixes == FIXES && breaks == 1 && matched.right > nearest.right && matched.length < nearest.length);
}
