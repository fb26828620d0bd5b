/* Lists the cheapest paths of a sparse chain. */
#include "case.h"

enum { LABELS = 8, FRAMES = 100, PAIRS = 3 * LABELS, PATHS = 5 };

WORKSPACE(CUTPLANE_CHAIN_BEST_BYTES(LABELS, FRAMES, PATHS, real));
static real transitions[PAIRS], costs[FRAMES * LABELS];
static uint16_t pairs[2 * PAIRS], labels[PATHS * FRAMES];

void run(void) {
    for (size_t i = 0; i < PAIRS; i++) {
        pairs[2 * i] = i % LABELS, pairs[2 * i + 1] = (uint16_t)random_below(LABELS);
        transitions[i] = (real)random_below(1000) / 300;
    }
    for (size_t i = 0; i < COUNT(costs); i++) costs[i] = (real)random_below(1000) / 100;
    cutplane_chain_layout layout = CUTPLANE_CHAIN_LAYOUT_INIT;
    layout.kind = CUTPLANE_CHAIN_SPARSE, layout.pairs = pairs, layout.pairs_length = COUNT(pairs);
    TYPED(chain_spec) spec = CUTPLANE_CHAIN_SPEC_INIT;
    spec.labels = LABELS, spec.layout = &layout, spec.transitions = transitions, spec.transitions_length = PAIRS;
    double objectives[PATHS];
    size_t count;
    SOLVE(TYPED(chain_best)(&spec, ALL(costs), ALL(labels), ALL(objectives), MEMORY, &count, &report, &error));
    CHECK(count == PATHS);
    record_report(CUTPLANE_OPTIMAL, 0);
    RECORD(labels);
    RECORD(objectives);
}
