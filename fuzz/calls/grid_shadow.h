/* A grid as its accepted calls describe it. */
#include "oracle.h"

enum { MAX_SIDE = 40, MAX_CELLS = 20 * MAX_SIDE, MAX_LABELS = 40, MAX_STATES = 64 };

static cutplane_grid_spec spec;
static float costs[MAX_CELLS][MAX_LABELS], weights[2][MAX_CELLS];
static uint16_t cells[MAX_CELLS];

static Sum plus_cell(Sum sum, size_t cell, size_t label) {
    if (cells[cell] == CUTPLANE_CELL_MASKED) return sum;
    return cells[cell] == CUTPLANE_CELL_FREE || cells[cell] == label ? plus(sum, 1, costs[cell][label]) : FORBIDDEN;
}

/* The edge that comes to `cell` from the left, or from above. */
static Sum plus_edge(Sum sum, size_t cell, bool is_down, size_t a, size_t b) {
    size_t before = cell - (is_down ? spec.width : 1);
    float weight = weights[is_down][before];
    if (cells[cell] == CUTPLANE_CELL_MASKED || cells[before] == CUTPLANE_CELL_MASKED || weight == 0) return sum;
    long double cost = fmin(a > b ? a - b : b - a, spec.truncate);
    if (spec.smoothness == CUTPLANE_SMOOTHNESS_POTTS) cost = a != b;
    if (spec.smoothness == CUTPLANE_SMOOTHNESS_QUADRATIC) cost *= cost;
    if (spec.smoothness == CUTPLANE_SMOOTHNESS_TABLE) cost = spec.table[a * spec.labels + b];
    return plus(sum, (long double)spec.weight * weight, cost);
}

static Sum cost_of(const uint16_t *labels) {
    Sum sum = ZERO;
    for (size_t cell = 0; cell < spec.width * spec.height; cell++) {
        CHECK(cells[cell] == CUTPLANE_CELL_MASKED ? labels[cell] == cells[cell] : labels[cell] < spec.labels);
        sum = plus_cell(sum, cell, labels[cell]);
        if (cell % spec.width) sum = plus_edge(sum, cell, false, labels[cell - 1], labels[cell]);
        if (cell >= spec.width) sum = plus_edge(sum, cell, true, labels[cell - spec.width], labels[cell]);
    }
    return sum;
}

/* The tolerance near 0 also counts the size of each term's least cost, twice. */
static Sum with_least_sizes(Sum answer, const cutplane_report *report) {
    if (report->status != CUTPLANE_OPTIMAL || report->bound > 0 || report->objective < 0) return answer;
    for (size_t cell = 0; report->bound < report->objective && cell < spec.width * spec.height; cell++) {
        Sum own = FORBIDDEN, left = FORBIDDEN, above = FORBIDDEN;
        for (size_t b = 0; b < spec.labels; b++) {
            own = cheaper(own, plus_cell(ZERO, cell, b));
            for (size_t a = 0; a < spec.labels; a++) {
                if (cell % spec.width) left = cheaper(left, plus_edge(ZERO, cell, false, a, b));
                if (cell >= spec.width) above = cheaper(above, plus_edge(ZERO, cell, true, a, b));
            }
        }
        answer.size += 2 * (own.size + left.size + above.size);
    }
    return answer;
}

/* Dynamic programming, whose state is the labels of the last cells across the narrow side. It gives
 * FORBIDDEN too if there are too many states. */
static Sum optimum(void) {
    bool is_wide = spec.width > spec.height;
    size_t narrow = is_wide ? spec.height : spec.width, labels = spec.labels, states = 1;
    for (size_t place = 0; place < narrow; place++)
        if ((states *= labels) > MAX_STATES) return FORBIDDEN;
    Sum old[MAX_STATES], new[MAX_STATES], best = FORBIDDEN;
    for (size_t state = 0; state < states; state++) old[state] = state ? FORBIDDEN : ZERO;
    for (size_t step = 0; step < spec.width * spec.height; step++) {
        size_t cell = is_wide ? step % narrow * spec.width + step / narrow : step;
        for (size_t state = 0; state < states; state++) new[state] = FORBIDDEN;
        for (size_t tried = 0; tried < states * labels; tried++) {
            size_t state = tried / labels, label = tried % labels;
            Sum sum = plus_cell(old[state], cell, label);
            if (is_forbidden(sum)) continue;
            if (step % narrow) sum = plus_edge(sum, cell, is_wide, state % labels, label);
            if (step >= narrow) sum = plus_edge(sum, cell, !is_wide, tried / states, label);
            new[tried % states] = cheaper(new[tried % states], sum);
        }
        memcpy(old, new, states * sizeof *old);
    }
    for (size_t state = 0; state < states; state++) best = cheaper(best, old[state]);
    return best;
}
