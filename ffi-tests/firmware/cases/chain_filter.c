/* The probabilities of a banded chain's labels, a frame at a time and then given all frames. */
#include "case.h"

enum { LABELS = 8, FRAMES = 100 };

WORKSPACE(CUTPLANE_CHAIN_FILTER_BYTES(LABELS, real));
static real band[3 * LABELS], costs[FRAMES * LABELS], probabilities[FRAMES * LABELS];

void run(void) {
    for (size_t i = 0; i < COUNT(band); i++) band[i] = (real)random_below(1000) / 300;
    for (size_t i = 0; i < COUNT(costs); i++) costs[i] = (real)random_below(1000) / 100;
    cutplane_chain_layout layout = CUTPLANE_CHAIN_LAYOUT_INIT;
    layout.kind = CUTPLANE_CHAIN_BANDED, layout.below = layout.above = 1;
    TYPED(chain_spec) spec = CUTPLANE_CHAIN_SPEC_INIT;
    spec.labels = LABELS, spec.layout = &layout, spec.transitions = band, spec.transitions_length = COUNT(band);
    TYPED(chain_filter) *filter;
    double filtered, whole;
    CALL(TYPED(chain_filter_init)(&filter, &spec, MEMORY, &error));
    for (size_t first = 0; first < COUNT(costs); first += LABELS)
        SOLVE(TYPED(chain_filter_push)(filter, costs + first, probabilities + first, LABELS, &error));
    CALL(TYPED(chain_filter_log_likelihood)(filter, &filtered, &error));
    RECORD(probabilities);
    SOLVE(TYPED(chain_probabilities)(&spec, costs, ALL(probabilities), MEMORY, &whole, &error));
    CHECK(whole == filtered);
    RECORD(probabilities);
    RECORD(whole);
}
