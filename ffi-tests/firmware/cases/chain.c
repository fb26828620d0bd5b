/* Decodes a whole sequence. */
#include "case.h"

enum { LABELS = 8, FRAMES = 200 };

WORKSPACE(CUTPLANE_CHAIN_BYTES(LABELS, FRAMES, real));
static real transitions[LABELS * LABELS], costs[FRAMES * LABELS];
static uint16_t labels[FRAMES];

void run(void) {
    for (size_t i = 0; i < COUNT(transitions); i++) transitions[i] = i % 5 == 1 ? INFINITY : (real)random_below(1000) / 300;
    for (size_t i = 0; i < COUNT(costs); i++) costs[i] = (real)random_below(1000) / 100;
    TYPED(chain_spec) spec = CUTPLANE_CHAIN_SPEC_INIT;
    spec.labels = LABELS, spec.transitions = transitions, spec.transitions_length = COUNT(transitions);
    SOLVE(TYPED(chain_decode)(&spec, ALL(costs), ALL(labels), MEMORY, &report, &error));
    record_report(CUTPLANE_OPTIMAL, 0);
    RECORD(labels);
}
