/* A grid as its accepted calls describe it. */
#include "oracle.h"

enum { MAX_SIDE = 40, MAX_CELLS = 20 * MAX_SIDE, MAX_LABELS = 40, MAX_STATES = 128 };

static cutplane_grid_spec spec;
static size_t area, sides;
static float costs[MAX_CELLS][MAX_LABELS], weights[13][MAX_CELLS];
static uint16_t cells[MAX_CELLS];

/* The cell from which an edge comes to `cell` on this side, or `area`. */
static size_t before(size_t cell, size_t side) {
    static const int offsets[][3] = {{0, 0, 1}, {0, 1, 0},  {1, 0, 0}, {0, 1, 1},  {0, 1, -1}, {1, 0, 1},  {1, 0, -1},
                                     {1, 1, 0}, {1, -1, 0}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};
    const int *offset = offsets[side + (sides == 4 && side > 1)];
    size_t z = cell / spec.width / spec.height - offset[0], y = cell / spec.width % spec.height - offset[1];
    size_t x = cell % spec.width - offset[2];
    return z < spec.depth && y < spec.height && x < spec.width ? (z * spec.height + y) * spec.width + x : area;
}

static Sum plus_cell(Sum sum, size_t cell, size_t label) {
    if (cells[cell] == CUTPLANE_CELL_MASKED) return sum;
    return cells[cell] == CUTPLANE_CELL_FREE || cells[cell] == label ? plus(sum, 1, costs[cell][label]) : FORBIDDEN;
}

/* The edge that comes to `cell` on this side, if there is one. */
static Sum plus_edge(Sum sum, size_t cell, size_t side, size_t a, size_t b) {
    size_t first = before(cell, side);
    if (first == area) return sum;
    float weight = weights[side][first];
    if (cells[cell] == CUTPLANE_CELL_MASKED || cells[first] == CUTPLANE_CELL_MASKED || weight == 0) return sum;
    long double cost = fmin(a > b ? a - b : b - a, spec.truncate);
    if (spec.smoothness == CUTPLANE_SMOOTHNESS_POTTS) cost = a != b;
    if (spec.smoothness == CUTPLANE_SMOOTHNESS_QUADRATIC) cost *= cost;
    if (spec.smoothness == CUTPLANE_SMOOTHNESS_TABLE) cost = spec.table[a * spec.labels + b];
    return plus(sum, (long double)spec.weight * weight, cost);
}

static Sum cost_of(const uint16_t *labels) {
    Sum sum = ZERO;
    for (size_t cell = 0; cell < area; cell++) {
        CHECK(cells[cell] == CUTPLANE_CELL_MASKED ? labels[cell] == cells[cell] : labels[cell] < spec.labels);
        sum = plus_cell(sum, cell, labels[cell]);
        for (size_t side = 0; side < sides; side++)
            if (before(cell, side) < area) sum = plus_edge(sum, cell, side, labels[before(cell, side)], labels[cell]);
    }
    return sum;
}

/* The tolerance near 0 also counts the size of each term's least cost, twice. */
static Sum with_least_sizes(Sum answer, const cutplane_report *report) {
    if (report->status != CUTPLANE_OPTIMAL || report->bound > 0 || report->objective < 0) return answer;
    for (size_t cell = 0; report->bound < report->objective && cell < area; cell++) {
        for (size_t side = 0; side <= sides; side++) {
            Sum least = FORBIDDEN;
            for (size_t b = 0; b < spec.labels; b++)
                for (size_t a = 0; a < spec.labels; a++)
                    least = cheaper(least, side < sides ? plus_edge(ZERO, cell, side, a, b) : plus_cell(ZERO, cell, b));
            answer.size += 2 * least.size;
        }
    }
    return answer;
}

/* Dynamic programming, whose state is the labels of the last cells that an edge can span. An image with four
 * neighbours is taken across its narrow side. It gives FORBIDDEN too if there are too many states. */
static Sum optimum(void) {
    bool is_wide = sides == 2 && spec.width > spec.height;
    size_t span = is_wide ? spec.height : 1, labels = spec.labels, states = 1, powers[MAX_CELLS];
    for (size_t cell = 0; !is_wide && cell < area; cell++)
        for (size_t side = 0; side < sides; side++)
            if (before(cell, side) < area && cell - before(cell, side) > span) span = cell - before(cell, side);
    for (size_t place = 0; place < span; place++) {
        powers[place] = states;
        if ((states *= labels) > MAX_STATES) return FORBIDDEN;
    }
    Sum old[MAX_STATES], new[MAX_STATES], best = FORBIDDEN;
    for (size_t state = 0; state < states; state++) old[state] = state ? FORBIDDEN : ZERO;
    for (size_t step = 0; step < area; step++) {
        size_t cell = is_wide ? step % span * spec.width + step / span : step, firsts[13];
        for (size_t side = 0; side < sides; side++) firsts[side] = before(cell, side);
        for (size_t state = 0; state < states; state++) new[state] = FORBIDDEN;
        for (size_t tried = 0; tried < states * labels; tried++) {
            size_t state = tried / labels, label = tried % labels;
            Sum sum = plus_cell(old[state], cell, label);
            if (is_forbidden(sum)) continue;
            for (size_t side = 0; side < sides; side++) {
                if (firsts[side] == area) continue;
                size_t ago = !is_wide ? cell - firsts[side] : side ? 1 : span;
                sum = plus_edge(sum, cell, side, state / powers[ago - 1] % labels, label);
            }
            new[tried % states] = cheaper(new[tried % states], sum);
        }
        memcpy(old, new, states * sizeof *old);
    }
    for (size_t state = 0; state < states; state++) best = cheaper(best, old[state]);
    return best;
}
